"""Finding items by what their reviewers and the catalogue say."""
