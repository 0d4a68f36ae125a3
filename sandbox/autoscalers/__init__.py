"""Plans for scale-out and scale-in. The engine acts on them."""
