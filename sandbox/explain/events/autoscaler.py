"""The autoscaler's events, in words."""
