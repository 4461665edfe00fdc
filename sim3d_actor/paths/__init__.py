"""Curves through waypoints, and motion along them, in metres and seconds with z up."""
