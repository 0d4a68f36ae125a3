"""Edits and their admission, in words."""
