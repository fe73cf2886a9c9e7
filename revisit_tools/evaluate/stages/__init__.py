"""Weights for time stages: how to work them out, and whether they help."""
