"""Cutting a stream of visits into sessions and trails."""
