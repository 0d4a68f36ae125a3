"""What controllers do to pods, in words."""
