"""The rules that need only the line itself. They follow every reader."""
