# ruff: noqa: E501
"""Writes the property reference and the coordinate figure from the code: `./run python docs/generate.py`."""

import dataclasses
from pathlib import Path

import numpy as np

from sim3d_actor.actors.properties import PROPERTIES
from sim3d_actor.scene.changes import Change
from sim3d_actor.spatial.coordinates import AXES, NAMES

DOCS = Path(__file__).parent
SECTIONS = {
    "name": "Identity and pose",
    "shape": "Geometry",
    "color": "Material",
    "linear_velocity": "Physics",
    "hit_event_enabled": "Events",
    "hit_event": "The step just run",
    "trajectory": "Trajectory and tree",
}
INTRODUCTION = """# Properties

<!-- Written by docs/generate.py from sim3d_actor/actors/properties.py. -->

Each is an attribute of an `Actor` and of a group, a keyword of the constructor, a key of a scene file, and a name for
`~/get_properties` and `~/set_properties`. Callbacks can be set from Python only. Vectors are in the actor's
[coordinate system](coordinates.md), where `ISO8855` has degrees for radians. Arrays come back read-only: assign a new one.

A flag also takes 0, 1 and words such as `"on"` and `"off"`. A group takes one value for all, or a list with one for each
member. [Driving actors](driving.md#actors-and-vehicles) have more properties, which work in all the same places.

The last column is what Gazebo makes anew when the value changes: the `visual` that cameras see, or the `body` or collider
that physics has. Neither loses a step, a velocity or a contact.
"""
ENDING = """
`children` and `parent_world` are read-only too. `children` takes a number or a name as its index.

## Methods of an actor

| Method | Does |
|---|---|
| `get(name)` | Reads a property by its name |
| `set(**values)` | Changes several properties: all of them or, after an error, none |
| `create_shape`, `create_mesh`, `add_mesh` | Give it [geometry](geometry.md) |
| `load(path, scale=None)`, `save(path)` | Read a [model](geometry.md), or [what `save` wrote](scene-files.md) |
| `copy(source, children=False)` | Takes all properties of `source` but its name and parent. With no `source`, returns a new copy, as `copy.copy(actor)` does. `copy.deepcopy` copies the children too |
| `branch()` | Returns a group of the actor and its descendants, depth first |
| `find_by(name, value, match="exact")` | Searches the branch. For text, `match` may be `contains`, `prefix` or `regex` |
| `propagate(name, value)`, `gather(name)` | Set or read one property throughout the branch |
"""


def property_page() -> str:
    page = INTRODUCTION
    for name, field in PROPERTIES.items():
        if name in SECTIONS:
            page += f"\n## {SECTIONS[name]}\n\n| Property | Meaning | Takes | Unit | Default | Remakes |\n|---|---|---|---|---|---|\n"
        plain = field.default not in (None, "") and not dataclasses.is_dataclass(field.default)
        default = f"`{field.default}`" if plain else ""
        remakes = ", ".join(
            change.name.lower() for change in (Change.VISUAL, Change.BODY) if change in field.change
        )
        cells = (
            f"`{name}`",
            field.__doc__,
            field.allowed if field.is_writable else "read-only",
            field.unit,
            default,
            remakes,
        )
        page += f"| {' | '.join(cells)} |\n"
    return page + ENDING


def draw_coordinate_systems(path: Path) -> None:
    from matplotlib.figure import Figure

    onto_paper = np.array([[0.62, -1, 0], [0.5, 0, 1]])  # seen from behind, above and to the right
    groups: dict[bytes, list[str]] = {}
    for name, axes in zip(NAMES, AXES, strict=True):
        groups.setdefault(axes.tobytes(), []).append(name)
    figure = Figure(figsize=(9, 2.7), layout="constrained")
    for panel, names in zip(figure.subplots(1, len(groups)), groups.values(), strict=True):
        tips = (onto_paper @ AXES[NAMES.index(names[0])]).T
        for letter, color, tip in zip("xyz", ("#d62728", "#2ca02c", "#1f77b4"), tips, strict=True):
            panel.annotate("", tip, (0, 0), arrowprops={"color": color, "width": 1.5, "headwidth": 8})
            text = "x, forward" if letter == "x" else letter
            panel.text(*tip * 1.17, text, color=color, ha="center", va="center", fontsize=12)
        panel.set(title=", ".join(names), xlim=(-1.3, 1.3), ylim=(-1.3, 1.3), aspect="equal")
        panel.axis("off")
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    (DOCS / "properties.md").write_text(property_page())
    draw_coordinate_systems(DOCS / "images/coordinates.png")
