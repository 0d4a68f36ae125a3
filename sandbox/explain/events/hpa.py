"""The HorizontalPodAutoscaler's events, in words."""
