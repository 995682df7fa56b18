"""Insights for people to read: as tables, as CSV, and as a page with plots."""
