"""Access to Gazebo, and all that knows which release of it is installed."""
