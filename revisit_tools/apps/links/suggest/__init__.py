"""The link bar of SmartFavourites (3.2): the next activities, and the pages of the current one."""
