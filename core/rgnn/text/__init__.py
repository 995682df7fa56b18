"""From a review as it was written to its masked text, language, sentences and words."""
