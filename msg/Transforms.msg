# Poses of many actors, each relative to its parent (or to the world, if it has none).
# Each array holds three values per name. In a request, an empty array leaves that quantity alone.

std_msgs/Header header    # In a reply, the simulation time of the poses. Ignored in a request.
string[] names
string coordinate_system  # ROS, MATLAB, ISO8855, SAE, AERO, Default or VRML. Empty: the node's own.
float64[] translation     # x, y, z in m
float64[] rotation        # roll, pitch, yaw in rad (ISO8855: degrees)
float64[] scale           # along the actor's own x, y, z
bool teleport             # Jump there, touching nothing on the way. This can also place Gazebo's other models.
                          # Default: false, so poses that keep coming are steady motion, which pushes and carries.
