"""Places, archives, lines and times: what the readers of all formats share."""
