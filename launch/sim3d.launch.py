"""Runs a scene in Gazebo. The other launch files are this one with an argument set."""

import json
import shlex
import shutil
from pathlib import Path

import yaml
from ament_index_python import PackageNotFoundError, get_package_prefix
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    EmitEvent,
    ExecuteProcess,
    GroupAction,
    OpaqueFunction,
)
from launch.events import matches_action
from launch.events.process import ProcessExited, ShutdownProcess
from launch.logging import get_logger
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.utilities import make_namespace_absolute, prefix_namespace

from sim3d_actor.errors import Sim3dError
from sim3d_actor.gazebo.server.partition import Reservation, current_partition
from sim3d_actor.ros.context import ARGUMENTS_VARIABLE, NODE_NAME
from sim3d_actor.ros.settings import Settings, read_settings

RVIZ_CONFIG = Path(__file__).parents[1] / "config" / "sim3d.rviz"
# All are empty by default, so that one that is left out does not override the parameter file.
ARGUMENTS = {
    "namespace": "Of the node, RViz and the bridge.",
    "params_file": "A file like config/sim3d.yaml. The other arguments win over it.",
    "scene": "A scene file to load.",
    "world": "An SDF world to run instead of the built-in one.",
    "headless": "false opens Gazebo's window.",
    "paused": "true starts paused.",
    "frame_prefix": "Put before every TF frame, as in sim_a/.",
    "use_rviz": "true opens RViz.",
    "use_gz_sim": "true runs the world with `gz sim`. It must have the plugin element.",
    "bridge_config": "A file like config/robot_bridge.yaml. Starts ros_gz_bridge for this world.",
}
# The package and the executable that an argument starts.
PROGRAMS = {"use_rviz": ("rviz2", "rviz2"), "bridge_config": ("ros_gz_bridge", "parameter_bridge")}


def generate_launch_description() -> LaunchDescription:
    """Declare the arguments, and start the processes once their values are known."""
    arguments = [DeclareLaunchArgument(n, default_value="", description=d) for n, d in ARGUMENTS.items()]
    # The group keeps the arguments out of a launch file that includes this one.
    return LaunchDescription([GroupAction([*arguments, OpaqueFunction(function=_processes)])])


def _processes(context: LaunchContext) -> list[Action]:
    """Check the arguments and what they need, so that a mistake starts nothing. Then return what to start."""
    configurations = context.launch_configurations
    given = {name: configurations[name] for name in ARGUMENTS if configurations[name]}
    pushed = configurations.get("ros_namespace")
    namespace = make_namespace_absolute(prefix_namespace(pushed, given.get("namespace"))) or "/"
    files = [given["params_file"]] if "params_file" in given else []
    parameters = _parameters(given)
    settings = read_settings(namespace, files, parameters)
    uses_gz_sim = _is_on(given, "use_gz_sim")
    if uses_gz_sim:
        _check_gz_sim(settings)
    viewers = [_rviz(settings, namespace)] if _is_on(given, "use_rviz") else []
    bridge_config = given.get("bridge_config")
    if bridge_config:
        _check_installed("bridge_config")
        clock = _absolute_topic(namespace, settings.clock_topic)
        if clock in _bridged_to_ros(bridge_config, namespace):
            parameters["publish_clock"] = False  # with two publishers, time would jump back and forth
            get_logger(NODE_NAME).info(f"The bridge publishes {clock}, so this node does not")

    # Left to itself, the node would choose its partition too late for the bridge to know it.
    partition = Reservation(current_partition())
    bridges = [_bridge(bridge_config, namespace, partition)] if bridge_config else []

    def leave_partition(_event: ProcessExited, _context: LaunchContext) -> list[Action]:
        """A bridge that outlived its world would serve the next one to take the partition."""
        partition.release()
        return [EmitEvent(event=ShutdownProcess(process_matcher=matches_action(b))) for b in bridges]

    options = {"output": "screen", "on_exit": leave_partition}
    environment = dict(partition.environment)
    if uses_gz_sim:
        remappings = [("__ns", namespace)] if namespace != "/" else []
        remappings += configurations.get("ros_remaps", [])
        # The node opens the window: that of `gz sim` outlives a launch that is not ended from a terminal.
        environment[ARGUMENTS_VARIABLE] = _ros_arguments(
            remappings, files, parameters | {"gui": settings.gui}
        )
        command = ["gz", "sim", "-s", *([] if settings.paused else ["-r"]), settings.world]
        simulation = ExecuteProcess(cmd=command, additional_env=environment, **options)
    else:
        typed = {name: ParameterValue(value, value_type=type(value)) for name, value in parameters.items()}
        simulation = Node(
            package="sim3d_actor",
            executable="sim3d",
            name=NODE_NAME,
            namespace=namespace,
            parameters=[*files, typed],
            additional_env=environment,
            **options,
        )
    processes = [simulation, *bridges, *viewers]
    return [*processes, OpaqueFunction(function=_stay_until_ended, args=[processes])]


def _stay_until_ended(context: LaunchContext, processes: list[ExecuteProcess]) -> None:
    """If a later action of the including file fails, launch forgets our processes and exits without them."""
    for process in processes:
        ended = process.get_asyncio_future()
        if ended is not None:
            context.add_completion_future(ended)


def _parameters(given: dict[str, str]) -> dict[str, str | bool]:
    parameters = {name: given[name] for name in ("scene", "world", "frame_prefix") if name in given}
    if "headless" in given:
        parameters["gui"] = not _is_on(given, "headless")
    if "paused" in given:
        parameters["paused"] = _is_on(given, "paused")
    return parameters


def _is_on(given: dict[str, str], name: str) -> bool:
    text = given.get(name, "false").lower()
    if text not in ("true", "1", "false", "0"):
        raise Sim3dError(f"{name} must be true or false, not {given[name]!r}")
    return text in ("true", "1")


def _check_installed(argument: str) -> None:
    package, executable = PROGRAMS[argument]
    try:
        is_installed = Path(get_package_prefix(package), "lib", package, executable).is_file()
    except PackageNotFoundError:
        is_installed = False
    if not is_installed:
        raise Sim3dError(
            f"{argument} needs the ROS 2 package {package}, which is not installed. "
            f"With apt, that is ros-$ROS_DISTRO-{package.replace('_', '-')}."
        )


def _check_gz_sim(settings: Settings) -> None:
    world = Path(settings.world)
    if not settings.world or (world.is_file() and b"sim3d-actor-system" not in world.read_bytes()):
        raise Sim3dError("use_gz_sim needs a world that has the plugin element sim3d-actor-system")
    if not shutil.which("gz"):
        raise Sim3dError("use_gz_sim needs the command `gz`, which is not on the PATH")


def _ros_arguments(
    remappings: list[tuple[str, str]], files: list[str], parameters: dict[str, str | bool]
) -> str:
    rules = [f"{name}:={json.dumps(value, ensure_ascii=False)}" for name, value in parameters.items()]
    options = {"-r": map(":=".join, remappings), "--params-file": files, "-p": rules}
    return shlex.join(word for flag, values in options.items() for value in values for word in (flag, value))


def _bridged_to_ros(config: str, namespace: str) -> set[str]:
    """Return the ROS topics that the bridge will publish. Refuse a file with which it would only idle."""
    try:
        entries = yaml.safe_load(Path(config).read_bytes())
    except OSError as error:
        raise Sim3dError(f"cannot read bridge_config {config}: {error.strerror}") from None
    except yaml.YAMLError as error:
        raise Sim3dError(f"bridge_config {config} is not YAML: {' '.join(str(error).split())}") from None
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise Sim3dError(f"bridge_config {config} must be a list of topics, like config/robot_bridge.yaml")
    topics = set()
    for entry in entries:
        topic = entry.get("ros_topic_name") or entry.get("topic_name") or entry.get("gz_topic_name")
        if topic and entry.get("direction") != "ROS_TO_GZ":
            topics.add(_absolute_topic(namespace, str(topic)))
    return topics


def _absolute_topic(namespace: str, topic: str) -> str:
    return topic if topic.startswith("/") else f"{namespace.rstrip('/')}/{topic}"


def _bridge(config: str, namespace: str, partition: Reservation) -> Node:
    package, executable = PROGRAMS["bridge_config"]
    return Node(
        package=package,
        executable=executable,
        namespace=namespace,
        parameters=[{"config_file": ParameterValue(config, value_type=str)}],
        additional_env=dict(partition.environment),
        output="screen",
    )


def _rviz(settings: Settings, namespace: str) -> Node:
    _check_installed("use_rviz")
    package, executable = PROGRAMS["use_rviz"]
    return Node(
        package=package,
        executable=executable,
        namespace=namespace,
        arguments=["--display-config", str(RVIZ_CONFIG), "--fixed-frame", f"{settings.frame_prefix}world"],
        parameters=[{"use_sim_time": True}],  # so that it forgets old transforms at a reset
        remappings=[("/clock", settings.clock_topic)] if settings.publish_clock else [],
    )
