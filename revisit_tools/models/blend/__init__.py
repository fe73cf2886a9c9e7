"""A learned ranker for every task, over signals from one user and from everyone."""
