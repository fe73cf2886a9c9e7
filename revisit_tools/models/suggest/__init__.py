"""The links that `suggest` shows, as a model that anyone can score."""
