"""Seeded, synthetic data of any size: one person's history, or a site's raw log."""

FIRST_DAY = 1767571200  # Monday 2026-01-05, UTC
