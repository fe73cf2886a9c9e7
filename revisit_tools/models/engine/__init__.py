"""What all models run on: the replay loop, and the arrays that it works with."""
