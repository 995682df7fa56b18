"""What orders a list, as fitting, evaluation and serving all compute it."""
