"""Links for people to follow: suggestions for a person, and recommendations for a site."""
