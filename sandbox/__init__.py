"""A Kubernetes cluster in memory. Every name in this package is private; the command line is the interface."""

__version__ = "1.0.0"
