"""Learning, from a shop's own text and stars, what its reviewers judge and in which words."""
