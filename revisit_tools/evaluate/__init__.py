"""Scores, significance and stage weights."""
