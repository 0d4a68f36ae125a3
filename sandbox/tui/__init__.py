"""The Textual app. It shows the engine and sends it commands."""
