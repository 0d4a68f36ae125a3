"""What stands around every page: the clock, the tabs and a lesson's panel."""
