"""Seeded scenes, as actors and as the SDF of the same models."""

import itertools
from collections.abc import Iterator

import numpy as np

import sim3d_actor as sim3d

GROUND = (
    "<model name='ground'><static>true</static><pose>0 0 -0.5 0 0 0</pose><link name='link'>{}</link></model>"
)


def scatter(count: int, height: float = 1.0, spacing: float = 3.0) -> np.ndarray:
    """Return positions on a jittered grid, at the same density for any count."""
    side = int(np.ceil(np.sqrt(count)))
    grid = np.column_stack([*divmod(np.arange(count), side), np.zeros(count)]) * spacing
    return grid + np.random.default_rng(count).uniform(0, spacing / 6, (count, 3)) + [0, 0, height]


def frames(positions: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield translations and rotations without end: every box goes round a circle of its own and turns."""
    phases = np.random.default_rng(1).uniform(0, 2 * np.pi, len(positions))
    angles = [phases + 2 * np.pi * step / 300 for step in range(300)]
    return itertools.cycle(
        (positions + np.column_stack([np.cos(a), np.sin(a), 0 * a]), np.column_stack([0 * a, 0 * a, a]))
        for a in angles
    )


def names(count: int) -> list[str]:
    return [f"box{index}" for index in range(count)]


def add_boxes(world: sim3d.World, positions: np.ndarray, **properties: object) -> sim3d.Group:
    pairs = zip(names(len(positions)), positions, strict=True)
    return world.select(
        [world.add(sim3d.Actor(name, shape="box", translation=at, **properties)) for name, at in pairs]
    )


def box_sdf(name: str, position: np.ndarray, static: bool = True) -> str:
    inertia = "".join(f"<i{axis}{axis}>{1 / 6}</i{axis}{axis}>" for axis in "xyz")
    link = f"<link name='link'><inertial><mass>1</mass><inertia>{inertia}</inertia></inertial>{_parts('1 1 1')}</link>"
    return f"<model name='{name}'><static>{int(static)}</static><pose>{' '.join(map(str, position))} 0 0 0</pose>{link}</model>"


def boxes_sdf(positions: np.ndarray, static: bool = True) -> str:
    return "".join(
        box_sdf(name, at, static) for name, at in zip(names(len(positions)), positions, strict=True)
    )


def world_sdf(models: str, step: float = 0.02) -> str:
    physics = f"<physics type='dart'><max_step_size>{step}</max_step_size><real_time_factor>0</real_time_factor></physics>"
    return f"<sdf version='1.11'><world name='stock'>{physics}{GROUND.format(_parts('4000 4000 1'))}{models}</world></sdf>"


def _parts(size: str) -> str:
    geometry = f"<geometry><box><size>{size}</size></box></geometry>"
    friction = "<surface><friction><ode><mu>0.7</mu><mu2>0.7</mu2></ode></friction></surface>"
    return f"<visual name='visual'>{geometry}</visual><collision name='collision'>{geometry}{friction}</collision>"
