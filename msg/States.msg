# Ground truth of every actor that is present, and then of Gazebo's other models that can move, such as robots.
# It is in the world frame, in ROS axes.

std_msgs/Header header      # simulation time, and the world's frame
string[] names
uint64[] ids
uint8[] labels              # the segmentation label; for a driving actor, its class id
float64[] position          # of the origin: x, y, z in m
float64[] orientation       # quaternion: x, y, z, w
float64[] linear_velocity   # of the origin: x, y, z in m/s
float64[] angular_velocity  # x, y, z in rad/s
float64[] size              # the shape's extent along the actor's own x, y, z in m, scale included;
                            # for one of Gazebo's models, that of its collisions when it appeared
