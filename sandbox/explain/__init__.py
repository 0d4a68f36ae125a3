"""Facts into sentences: reasons, forecasts, bills, fixes and comparisons, for every front end."""
