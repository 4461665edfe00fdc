# ros_gz_bridge's topics for the robot of examples/robot.sdf. Pass a file like this as bridge_config.
# The ROS names are relative, so they follow the launch file's namespace. The sim3d node publishes the clock.
- ros_topic_name: cmd_vel
  gz_topic_name: /cmd_vel
  ros_type_name: geometry_msgs/msg/Twist
  gz_type_name: gz.msgs.Twist
  direction: ROS_TO_GZ

- ros_topic_name: scan
  gz_topic_name: /scan
  ros_type_name: sensor_msgs/msg/LaserScan
  gz_type_name: gz.msgs.LaserScan
  direction: GZ_TO_ROS
