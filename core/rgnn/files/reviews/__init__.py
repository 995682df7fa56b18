"""From the rows of a `Table` to checked reviews."""
