"""What GKE Autopilot changes and refuses, as pure functions."""
