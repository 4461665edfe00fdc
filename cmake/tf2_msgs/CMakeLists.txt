project(tf2_msgs)
set(AMENT_CMAKE_SYMLINK_INSTALL OFF)
generate_interfaces(msg/TFMessage.msg DEPENDENCIES geometry_msgs)
ament_package()
# Lyrical's ament_cmake keeps one list of Python packages for the whole build, and would install this one again.
set_property(GLOBAL PROPERTY AMENT_CMAKE_PYTHON_PKGS "")
