"""Running a Gazebo server, in this process or as part of `gz sim`, with its window and its camera."""
