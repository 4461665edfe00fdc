"""Pictures of a scenario, with matplotlib."""
