"""The app in a browser: one server, and one confined process for each visitor."""
