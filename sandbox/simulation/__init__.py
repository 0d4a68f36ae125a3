"""The front door: a Simulation, with its history, branches and forecasts."""
