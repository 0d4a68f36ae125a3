"""Reasons, forecasts, bills, mends and comparisons: the sentences that both front ends show."""
