"""A trained model: its bundle, its graphs and features, and the profiles that it makes."""
