"""A walk through the elements of a MAT file of level 5, before SciPy reads it.

SciPy trusts the types and sizes that a file states, and crashes if they are wrong.
"""

import math
import struct
import zlib

from sim3d_actor import limits

_HEADER_BYTES = 128
_VERSION_AND_BYTE_ORDER = b"\0\1IM"  # how the header of a little-endian file ends

# The types of element.
_MATRIX = 14
_COMPRESSED = 15
_DATA_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}

# The classes of matrix that hold plain data, and one of a matrix's flags.
_CELL = 1
_STRUCT = 2
_DATA_CLASSES = {4, *range(6, 16)}  # text and numbers
_IS_COMPLEX = 0x800

# The unit that a file is made of: a type and a body. The body of a matrix is made of elements again.
_Element = tuple[int, memoryview]


def check_structure(data: bytes) -> None:
    """Refuse a file unless it holds only numbers, text, cells and structs, each as large as it says.

    Raises:
        Sim3dError: The file is past a limit.
        Exception: It is damaged. Mostly that is a `ValueError`, but zlib and struct have their own.
    """
    if data[_HEADER_BYTES - 4 : _HEADER_BYTES] != _VERSION_AND_BYTE_ORDER:
        raise ValueError("not a MAT file of level 5")
    waiting = [(variable, 0) for variable in _variables(memoryview(data)[_HEADER_BYTES:])]
    while waiting:
        (element_type, body), depth = waiting.pop()
        limits.check("nesting", depth, limits.SCENE_FILE_NESTING)
        if element_type != _MATRIX:
            raise ValueError("a matrix is missing")
        for inner in _inner_matrices(body):
            waiting.append((inner, depth + 1))


def _variables(data: memoryview) -> list[_Element]:
    """Return the outermost elements, unpacked."""
    variables = []
    unpacked_bytes = 0
    for element in _elements(data):
        element_type, body = element
        if element_type == _COMPRESSED:
            stream = zlib.decompressobj()
            room = limits.MODEL_FILE_BYTES - unpacked_bytes
            unpacked = stream.decompress(body, room + 1)
            unpacked_bytes += len(unpacked)
            limits.check("bytes", unpacked_bytes, limits.MODEL_FILE_BYTES)
            if not stream.eof:
                raise ValueError("a compressed element is cut short")
            [element] = _elements(memoryview(unpacked))
        variables.append(element)
    return variables


def _inner_matrices(body: memoryview) -> list[_Element]:
    """Check the body of one matrix, and return the matrices in its cells or fields."""
    if not body:
        return []
    (_, flags), (_, dimensions), _name, *content = _elements(body)
    flag_bits, _ = struct.unpack("<II", flags)
    matrix_class = flag_bits & 0xFF
    count = math.prod(dimensions.cast("I"))
    if count > len(body):
        raise ValueError("a matrix is smaller than it says")

    if matrix_class in _DATA_CLASSES:
        parts = 2 if flag_bits & _IS_COMPLEX else 1
        types = {element_type for element_type, _ in content}
        if len(content) != parts or not types <= _DATA_TYPES:
            raise ValueError("a matrix has the wrong data")
        return []
    if matrix_class == _STRUCT:
        (_, name_length), (_, field_names), *content = content
        count *= len(field_names) // name_length.cast("I")[0]
    if matrix_class not in (_CELL, _STRUCT) or len(content) != count:
        raise ValueError("a matrix is no complete cell array or struct")
    return content


def _elements(data: memoryview) -> list[_Element]:
    """Split `data` into the elements that lie in it side by side."""
    elements = []
    start = 0
    while start < len(data):
        element_type, size = struct.unpack_from("<II", data, start)
        tag_size = 8
        if element_type >> 16:  # a small element keeps its size in its type's word
            size = element_type >> 16
            element_type &= 0xFFFF
            tag_size = 4
        end = start + tag_size + size
        if end > len(data):
            raise ValueError("an element is cut short")
        elements.append((element_type, data[start + tag_size : end]))
        padding = 0 if element_type == _COMPRESSED else (start - end) % 8
        start = end + padding
    return elements
