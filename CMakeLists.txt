cmake_minimum_required(VERSION 3.22)
project(sim3d_actor)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

macro(generate_interfaces)
  foreach(package ament_cmake rosidl_default_generators service_msgs builtin_interfaces std_msgs geometry_msgs)
    find_package(${package} REQUIRED)
  endforeach()
  include(${sim3d_actor_SOURCE_DIR}/cmake/drop_missing_includes.cmake)
  rosidl_generate_interfaces(${PROJECT_NAME} ${ARGN})
endmacro()

# ROS 2's wheels lack tf2_msgs. The stand-in is version 0.0.0, so a rebuild does not take it for the real one.
find_package(tf2_msgs 0.1 QUIET)
if(NOT tf2_msgs_FOUND)
  add_subdirectory(cmake/tf2_msgs)
endif()

file(GLOB interfaces RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg srv/*.srv)
generate_interfaces(${interfaces} DEPENDENCIES builtin_interfaces std_msgs geometry_msgs)

ament_get_python_install_dir(python_dir)
install(PROGRAMS scripts/sim3d DESTINATION bin)
install(PROGRAMS scripts/sim3d DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY config examples launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
add_subdirectory(plugins)
ament_environment_hooks(cmake/gazebo_plugins.dsv)

ament_export_dependencies(rosidl_default_runtime)
ament_package(CONFIG_EXTRAS_POST cmake/drop_missing_includes.cmake)

# This must stay last. rosidl makes a Python package of the same name, whose empty __init__.py ours has to
# replace. Jazzy and Kilted install that package when it is generated, and Lyrical only in ament_package().
install(DIRECTORY sim3d_actor DESTINATION ${python_dir} PATTERN __pycache__ EXCLUDE)
