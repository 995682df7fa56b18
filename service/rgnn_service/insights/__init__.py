"""For the merchant: what reviewers complain about and praise, where, and what is rising."""
