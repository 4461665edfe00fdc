"""What acts in each step, a file each, and the runner that calls it all. It needs neither Gazebo nor ROS."""
