"""Server logs. Each reader yields requests under the field names in `fields`."""
