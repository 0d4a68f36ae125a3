"""The clock, controllers, commands, events and history."""
