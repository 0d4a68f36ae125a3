"""The clock, and all that acts on the cluster as it ticks: commands, controllers and faults."""
