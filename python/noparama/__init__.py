"""Bayesian nonparametric mixtures."""
