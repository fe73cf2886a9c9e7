"""The record, and all reading and writing of JSON lines."""
