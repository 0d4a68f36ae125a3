"""Objects as a real cluster prints them."""
