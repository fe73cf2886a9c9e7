"""Looking at visits as a whole: stats, paths, show and the report."""
