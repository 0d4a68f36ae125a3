"""Filters, scores and preemption, as kube-scheduler 1.34 has them."""
