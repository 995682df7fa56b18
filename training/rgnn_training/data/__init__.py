"""From reviews to the examples that the network learns from."""
