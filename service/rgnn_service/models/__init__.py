"""The live model and its profiles: caching, publishing and repair."""
