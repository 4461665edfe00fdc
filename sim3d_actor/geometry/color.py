"""Colours as users write them."""

import re

import numpy.typing as npt

from sim3d_actor.errors import Sim3dError, unknown
from sim3d_actor.spatial.vectors import Vector, as_vector
from sim3d_actor.validation.numbers import frozen_numbers

ColorLike = str | npt.ArrayLike

# MATLAB's eight, by name and by letter. Its green is CSS's lime.
_MATLAB_COLORS: dict[str, Vector] = {
    "red": (1.0, 0.0, 0.0),
    "green": (0.0, 1.0, 0.0),
    "blue": (0.0, 0.0, 1.0),
    "cyan": (0.0, 1.0, 1.0),
    "magenta": (1.0, 0.0, 1.0),
    "yellow": (1.0, 1.0, 0.0),
    "black": (0.0, 0.0, 0.0),
    "white": (1.0, 1.0, 1.0),
}
_MATLAB_LETTERS = dict(zip("rgbcmykw", _MATLAB_COLORS, strict=True))


def parse_color(value: ColorLike) -> Vector:
    """Return red, green and blue from three numbers, a CSS or MATLAB name, `#rgb` or `#rrggbb`.

    Full brightness is 1. Numbers may be higher, for a colour that glows.
    """
    if isinstance(value, str):
        return _from_text(value.strip().lower())
    color = as_vector(frozen_numbers("color", value, (3,)))
    if min(color) < 0:
        raise Sim3dError(f"color must not be negative, not {list(color)}")
    return color


def _from_text(text: str) -> Vector:
    name = _MATLAB_LETTERS.get(text, text)
    if name in _MATLAB_COLORS:
        return _MATLAB_COLORS[name]
    red, green, blue = _hex_levels(name) if name.startswith("#") else _css_levels(name)
    return red / 255, green / 255, blue / 255


def _hex_levels(code: str) -> tuple[int, ...]:
    if not re.fullmatch("#([0-9a-f]{3}){1,2}", code):
        raise Sim3dError(f"a hex color is written #rgb or #rrggbb, not {code[:80]!r}")
    digits = code[1:]
    if len(digits) == 3:
        digits = "".join(2 * digit for digit in digits)
    return tuple(bytes.fromhex(digits))


def _css_levels(name: str) -> tuple[int, ...]:
    from PIL.ImageColor import colormap, getrgb

    if name not in colormap:
        raise unknown("color", name, colormap)
    return getrgb(name)[:3]
