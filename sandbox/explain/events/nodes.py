"""Events in the life of nodes, and faults, in words."""
