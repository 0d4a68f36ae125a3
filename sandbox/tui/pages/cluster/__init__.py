"""The first view: pools, nodes and pending pods, as a list and as a map."""
