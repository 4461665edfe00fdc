"""User data as values that JSON, YAML and MAT files can all hold, and back.

What they lack becomes a mapping that says what it is: `{sim3d_type: tuple, items: [1, 2]}`.
"""

import math
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError

TYPE = "sim3d_type"
_COLLECTIONS: dict[Any, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset, "dict": dict}
# Each kind that is written as text, with the way there and the way back.
_TEXTS: dict[str, tuple[Callable[[Any], str], Callable[[str], Any]]] = {
    "int": (hex, lambda text: int(text, 16)),
    "float": (repr, float),
    "complex": (repr, complex),
    "bytes": (bytes.hex, bytes.fromhex),
    "str": (
        lambda text: text.encode(errors="surrogatepass").hex(),
        lambda text: bytes.fromhex(text).decode(errors="surrogatepass"),
    ),
    "PosixPath": (str, Path),
}
_DTYPE = re.compile(r"[<>|](b1|[iu][1248]|f[248]|c8|c16|U[0-9]{1,9})")
_UNSAFE_TEXT = re.compile("[\0\ud800-\udfff]")


def encode(value: Any, store: Callable[[np.ndarray], Any] = lambda array: None) -> Any:
    """Return `value` in plain form. `store` may return another form for an array's numbers."""

    def plain(value: Any, where: str, depth: int) -> Any:
        kind = type(value)
        limits.check("nesting of user_data", depth, limits.USER_DATA_NESTING)
        if _is_plain(value):
            return value
        if kind is list:
            return [plain(item, f"{where}[{index}]", depth + 1) for index, item in enumerate(value)]
        if kind is dict:
            items = [plain(item, f"{where}[{key!r:.40}]", depth + 1) for key, item in value.items()]
            if all(type(key) is str and key != TYPE and key != "<<" and _is_plain(key) for key in value):
                return dict(zip(value, items, strict=True))
            keys = [plain(key, f"a key of {where}", depth + 1) for key in value]
            return {TYPE: "dict", "items": [list(pair) for pair in zip(keys, items, strict=True)]}
        if kind in _COLLECTIONS.values():
            return {TYPE: kind.__name__, "items": plain(list(value), where, depth)}
        if kind.__name__ in _TEXTS and kind.__module__ != "numpy":
            return {TYPE: kind.__name__, "text": _TEXTS[kind.__name__][0](value)}
        is_array = isinstance(value, np.ndarray | np.generic) and not hasattr(value, "mask")
        if is_array and _DTYPE.fullmatch(value.dtype.str):
            array = np.asarray(value)
            data = None if array.dtype.kind == "U" else store(array)
            data = plain(array.ravel().tolist(), where, depth) if data is None else data
            shape = {"shape": list(array.shape)} if isinstance(value, np.ndarray) else {}
            return {TYPE: "numpy", "dtype": array.dtype.str, **shape, "data": data}
        what = f"an array of {value.dtype}" if kind is np.ndarray else f"of type {kind.__name__}"
        raise Sim3dError(f"{where} cannot be saved: it is {what}, which is no plain data")

    return plain(value, "user_data", 0)


def _is_plain(value: Any) -> bool:
    kind = type(value)
    return (
        value is None
        or kind is bool
        or (kind is int and abs(value) < 1 << 63)
        or (kind is float and math.isfinite(value))
        or (kind is str and not _UNSAFE_TEXT.search(value))
    )


def decode(value: Any, fetch: Callable[[str], np.ndarray]) -> Any:
    """Return a fresh copy of what `value` stands for. `fetch` reads an array that is given as a path."""
    if isinstance(value, list):
        return [decode(item, fetch) for item in value]
    if not isinstance(value, Mapping):
        return value
    fields = {key: decode(item, fetch) for key, item in value.items()}
    if TYPE not in fields:
        return fields
    try:
        if (kind := fields[TYPE]) in _COLLECTIONS:
            return _COLLECTIONS[kind](fields["items"])
        return _array(fields, fetch) if kind == "numpy" else _TEXTS[kind][1](fields["text"])
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        raise Sim3dError(f"user_data has a mapping with {TYPE} that describes no value") from None


def _array(fields: dict[str, Any], fetch: Callable[[str], np.ndarray]) -> Any:
    dtype, data = np.dtype(_DTYPE.fullmatch(fields["dtype"]).group()), fields["data"]  # type: ignore[union-attr]
    data = fetch(data) if isinstance(data, str) else data
    if isinstance(data, list):
        limits.check(
            "bytes of an array", np.size(np.array(data, object)) * dtype.itemsize, limits.MODEL_FILE_BYTES
        )
    elif dtype.kind == "U":
        raise TypeError
    return (
        np.array(data, dtype).reshape(fields["shape"])
        if "shape" in fields
        else np.array(data, dtype).reshape(())[()]
    )
