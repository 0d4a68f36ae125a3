"""What workloads cost on Autopilot, and what to write instead."""
