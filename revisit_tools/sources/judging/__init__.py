"""What only the whole input can tell: hosts, visitors, pages and steps."""
