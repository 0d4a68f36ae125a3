"""Quantities and frozen Kubernetes values."""
