"""Tables, charts, pages and exports."""
