"""The archive of visits, and `ingest`, which reads stores and all other sources alike."""
