"""Opinions: which aspects a review judges, and whether for or against."""
