"""Writing, importing, erasing and backing up what cannot be recomputed."""
