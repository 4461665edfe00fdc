"""All that touches Gazebo. No other part of the package imports `gz`."""
