"""The scheduler's events, in words."""
