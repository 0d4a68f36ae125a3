"""What keeps nodes and pending pods as they are, and the fixes for it."""
