"""What is built on the stages: summaries, suggestions, the demo and the cluster."""
