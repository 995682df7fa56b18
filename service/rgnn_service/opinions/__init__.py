"""What customers say, for a product page: aspects, quotes, a summary and pages of reviews."""
