"""The table of actors, the tree among them and their motion. It needs neither Gazebo nor ROS."""
