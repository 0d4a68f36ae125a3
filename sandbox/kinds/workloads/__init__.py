"""The kinds that carry a pod spec."""
