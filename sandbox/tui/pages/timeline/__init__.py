"""The fourth view: the whole run as charts, and every event."""
