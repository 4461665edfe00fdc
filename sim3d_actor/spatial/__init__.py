"""Vectors, rotations, poses and coordinate systems, mostly as arrays with a row per thing."""
