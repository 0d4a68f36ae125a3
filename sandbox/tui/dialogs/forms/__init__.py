"""The small forms that keys open."""
