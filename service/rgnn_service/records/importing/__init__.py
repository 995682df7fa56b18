"""Storing the reviews, items and events of checked files."""
