"""Browsers: where their histories are, and how their databases and exports are read."""
