"""Keeps what Gazebo holds equal to the scene, and the scene equal to what physics does."""
