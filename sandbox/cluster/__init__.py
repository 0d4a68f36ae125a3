"""The one mutable state, with its indexes."""
