"""Fitting the biases, the linear part and the network."""
