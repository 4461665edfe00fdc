"""User data as values that JSON, YAML and MAT files can all hold, and back.

What they lack becomes a mapping that says what it is: `{sim3d_type: tuple, items: [1, 2]}`.
Types must match exactly, since a subclass would not come back as itself.
"""

import math
import re
from collections.abc import Callable, Mapping
from pathlib import Path, PosixPath

import numpy as np

from sim3d_actor import limits
from sim3d_actor.errors import Sim3dError

TYPE = "sim3d_type"
_RESERVED_KEYS = (TYPE, "<<")
_DTYPE = re.compile(r"[<>|](b1|[iu][1248]|f[248]|c8|c16|U[0-9]{1,9})")
_UNSAFE_TEXT = re.compile("[\0\ud800-\udfff]")

# The kinds that are written as their items.
_COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset, "dict": dict}

# The kinds that are written as text: their names with the way there, and the way back.
_TO_TEXT: dict[type, tuple[str, Callable[..., str]]] = {
    int: ("int", hex),
    float: ("float", repr),
    complex: ("complex", repr),
    bytes: ("bytes", bytes.hex),
    str: ("str", lambda text: text.encode(errors="surrogatepass").hex()),
    PosixPath: ("PosixPath", str),
}
_FROM_TEXT: dict[str, Callable[..., object]] = {
    "int": lambda text: int(text, 16),
    "float": float,
    "complex": complex,
    "bytes": bytes.fromhex,
    "str": lambda text: bytes.fromhex(text).decode(errors="surrogatepass"),
    "PosixPath": Path,
}


def encode(value: object, store: Callable[[np.ndarray], object] = lambda array: None) -> object:
    """Return `value` in plain form, or raise an error that says which part of it cannot be saved.

    `store` may return another form for an array's numbers, such as the name of a file that holds them.
    If it returns None, they are listed.
    """
    return _Encoder(store).encode(value, "user_data", depth=0)


def decode(value: object, fetch: Callable[[str], np.ndarray]) -> object:
    """Return a fresh copy of what `value` stands for. `fetch` reads an array that is given as a path."""
    if isinstance(value, list):
        return [decode(item, fetch) for item in value]
    if not isinstance(value, Mapping):
        return value
    fields = {key: decode(item, fetch) for key, item in value.items()}
    if TYPE not in fields:
        return fields
    try:
        return _described_value(fields, fetch)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        raise Sim3dError(f"user_data has a mapping with {TYPE} that describes no value") from None


class _Encoder:
    """Walks a value. `where` names the part at hand for errors, and `depth` counts what encloses it."""

    def __init__(self, store: Callable[[np.ndarray], object]) -> None:
        self._store = store

    def encode(self, value: object, where: str, depth: int) -> object:
        """Return the plain form of one part."""
        limits.check("nesting of user_data", depth, limits.USER_DATA_NESTING)
        if _is_plain(value):
            return value
        if type(value) is list:
            return [self.encode(item, f"{where}[{index}]", depth + 1) for index, item in enumerate(value)]
        if type(value) is dict:
            return self._encode_dict(value, where, depth)

        kind = type(value)
        if isinstance(value, tuple | set | frozenset) and kind in _COLLECTIONS.values():
            return {TYPE: kind.__name__, "items": self.encode(list(value), where, depth)}
        if kind in _TO_TEXT:
            name, to_text = _TO_TEXT[kind]
            return {TYPE: name, "text": to_text(value)}
        if isinstance(value, np.ndarray | np.generic) and _is_plain_array(value):
            return self._encode_array(value, where, depth)

        what = f"an array of {value.dtype}" if type(value) is np.ndarray else f"of type {kind.__name__}"
        raise Sim3dError(f"{where} cannot be saved: it is {what}, which is no plain data")

    def _encode_dict(self, value: dict[object, object], where: str, depth: int) -> object:
        items = [self.encode(item, f"{where}[{key!r:.40}]", depth + 1) for key, item in value.items()]
        if all(_is_plain_key(key) for key in value):
            return dict(zip(value, items, strict=True))
        keys = [self.encode(key, f"a key of {where}", depth + 1) for key in value]
        pairs = [list(pair) for pair in zip(keys, items, strict=True)]
        return {TYPE: "dict", "items": pairs}

    def _encode_array(self, value: np.ndarray | np.generic, where: str, depth: int) -> object:
        array = np.asarray(value)
        fields: dict[str, object] = {TYPE: "numpy", "dtype": array.dtype.str}
        if isinstance(value, np.ndarray):  # a scalar has no shape
            fields["shape"] = list(array.shape)
        data = None if array.dtype.kind == "U" else self._store(array)
        if data is None:
            data = self.encode(array.ravel().tolist(), where, depth)
        fields["data"] = data
        return fields


def _is_plain(value: object) -> bool:
    """Return whether every format holds `value` as it is."""
    if type(value) is int:
        return abs(value) < 1 << 63
    if type(value) is float:
        return math.isfinite(value)
    if type(value) is str:
        return not _UNSAFE_TEXT.search(value)
    return value is None or type(value) is bool


def _is_plain_key(key: object) -> bool:
    return type(key) is str and key not in _RESERVED_KEYS and _is_plain(key)


def _is_plain_array(array: np.ndarray | np.generic) -> bool:
    is_masked = hasattr(array, "mask")
    return not is_masked and _DTYPE.fullmatch(array.dtype.str) is not None


def _described_value(fields: dict[str, object], fetch: Callable[[str], np.ndarray]) -> object:
    """Return what a mapping with `TYPE` stands for, or raise one of Python's own errors."""
    kind = str(fields[TYPE])
    if kind in _COLLECTIONS:
        return _COLLECTIONS[kind](fields["items"])
    if kind == "numpy":
        return _described_array(fields, fetch)
    return _FROM_TEXT[kind](fields["text"])


def _described_array(fields: dict[str, object], fetch: Callable[[str], np.ndarray]) -> object:
    type_code = str(fields["dtype"])
    if not _DTYPE.fullmatch(type_code):
        raise ValueError("not a plain type of array")
    dtype = np.dtype(type_code)

    data = fields["data"]
    if isinstance(data, str):
        data = fetch(data)
    if isinstance(data, list):
        size = np.array(data, object).size * dtype.itemsize
        limits.check("bytes of an array", size, limits.MODEL_FILE_BYTES)
    elif dtype.kind == "U":
        raise TypeError("text is always listed")

    array = np.array(data, dtype)
    if "shape" in fields:
        return array.reshape(fields["shape"])  # type: ignore[call-overload]
    return array.reshape(())[()]
