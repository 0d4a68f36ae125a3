"""Scenario files, presets, workspaces and cluster dumps."""
