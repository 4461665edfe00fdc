"""Lanes, their markings and the pavement under them, in metres with z up."""
