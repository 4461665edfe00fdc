"""Values in the form that JSON, YAML and MAT files can all hold."""

import dataclasses
from collections.abc import Mapping

import numpy as np


def as_plain(value: object) -> object:
    """Return None, booleans, numbers, text, lists and dicts. Infinity becomes None, and an actor its name."""
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return float(value) if np.isfinite(value) else None
    if isinstance(value, np.ndarray | np.generic):
        is_finite = value.dtype.kind != "f" or np.isfinite(value).all()
        return value.tolist() if is_finite else as_plain(value.tolist())
    if isinstance(value, Mapping):
        return {key: as_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_plain(item) for item in value]
    if dataclasses.is_dataclass(value):
        return {field.name: as_plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    return getattr(value, "name", None) or str(value)
