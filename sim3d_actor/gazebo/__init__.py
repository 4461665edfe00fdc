"""Keeps Gazebo equal to the scene. No other part of the package imports `gz`."""
