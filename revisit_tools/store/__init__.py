"""The archive of visits."""
