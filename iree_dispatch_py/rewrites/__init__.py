"""Rewrites: they replace linalg ops by quicker ones that compute the same."""
