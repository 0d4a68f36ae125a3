"""Lessons and demo scripts."""
