"""The time-weighted naive Bayes recommender of Chi, Tsao and Kuo."""
