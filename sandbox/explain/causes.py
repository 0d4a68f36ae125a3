"""TEMPORARY: use event_tree."""

from sandbox.explain.event_tree import explain_event

__all__ = ["explain_event"]
