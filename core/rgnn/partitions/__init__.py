"""A shop's reviews in parts, and the workers that run tasks over those parts."""
