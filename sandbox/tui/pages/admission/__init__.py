"""The second view: a workload's form, and what admission does to it."""
