"""From a fitted network to what a bundle holds."""
