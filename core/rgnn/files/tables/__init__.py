"""From bytes to a `Table` of rows, in every format. A `Schema` says what the rows should hold."""
