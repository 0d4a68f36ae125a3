"""Carries out commands. Each checks first, so that a refused one changes nothing."""
