"""Readers for browsers, server logs and tables, and the cleaning that they share."""
