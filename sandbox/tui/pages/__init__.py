"""The five views. `Page` gives each the keys that ask about, and change, what its cursor is on."""
