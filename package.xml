<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>sim3d_actor</name>
  <version>0.1.0</version>
  <description>Scripted and physical actors, trigger volumes and driving scenarios for Gazebo.</description>
  <maintainer email="maintainers@sim3d-actor.example">The sim3d_actor maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <build_depend>pybind11-dev</build_depend>
  <build_depend>python3-dev</build_depend>

  <depend>builtin_interfaces</depend>
  <depend>geometry_msgs</depend>
  <depend>service_msgs</depend>
  <depend>std_msgs</depend>
  <depend>tf2_msgs</depend>

  <!-- The Gazebo of each ROS 2 release, with its Python bindings and the headers of its Qt. -->
  <depend>gz_gui_vendor</depend>
  <depend>gz_math_vendor</depend>
  <depend>gz_msgs_vendor</depend>
  <depend>gz_plugin_vendor</depend>
  <depend>gz_sim_vendor</depend>
  <depend>gz_transport_vendor</depend>
  <depend>sdformat_vendor</depend>
  <exec_depend>gz_tools_vendor</exec_depend>

  <exec_depend>rosidl_default_runtime</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>launch_xml</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>ros_gz_bridge</exec_depend>
  <exec_depend>rviz2</exec_depend>

  <!-- Those of requirements.txt that rosdep takes from apt. It refuses to run pip on Ubuntu's own Python,
       so a key that leads to pip would stop it. docs/install.md installs the others. -->
  <exec_depend>python3-lxml</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-protobuf</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-shapely</exec_depend>
  <exec_depend>python3-transforms3d</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <test_depend>launch_testing</test_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-psutil</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-pytest-timeout</test_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
