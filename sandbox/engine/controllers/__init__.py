"""The workload controllers: one module for each, and `reconcile.py` to run those with work."""
