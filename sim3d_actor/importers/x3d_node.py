"""The nodes of an X3D or VRML file, with their fields still as text."""

from __future__ import annotations

import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np
import numpy.typing as npt

from sim3d_actor.errors import Sim3dError

_UNSUPPORTED = {
    "Extrusion",
    "Text",
    "ProtoInstance",
    "NurbsPatchSurface",
    "TriangleStripSet",
    "TriangleFanSet",
}


@dataclass(eq=False)
class X3dNode:
    """One node. Wherever the file says USE, the very same object stands again."""

    tag: str
    fields: dict[str, str]
    children: list[X3dNode]

    def child(self, tag: str) -> X3dNode | None:
        """Return the first child with this tag, if there is one."""
        return next((child for child in self.children if child.tag == tag), None)

    def numbers(self, field: str, default: npt.ArrayLike = (), dtype: type = float) -> np.ndarray:
        """Return a field as a flat array, or `default` if it is missing or empty."""
        text = self.fields.get(field, "").replace(",", " ").strip()
        return np.fromstring(text, dtype, sep=" ") if text else np.array(default, dtype)

    def number(self, field: str, default: float) -> float:
        """Return a field that has one number."""
        return self.numbers(field, [default]).item()

    def flag(self, field: str) -> bool:
        """Return a field that is true unless it says otherwise, as are all that are read."""
        return self.fields.get(field, "").strip().lower() != "false"

    def url(self) -> str:
        """Return the first of its `url`s that is not on the web. The others are fallbacks."""
        urls = re.findall(r'"([^"]*)"', self.fields["url"]) or [self.fields["url"]]
        local = [url for url in urls if not url.lower().startswith("http")]
        return (local or urls)[0]


def resolve(element: Element, defined: dict[str | None, X3dNode]) -> X3dNode:
    """Return the node of `element`. `defined` gathers the nodes that DEF names, for USE to find."""
    used = element.get("USE")
    if used:
        if used not in defined:
            raise Sim3dError(f"USE {used[:80]!r} comes before the end of its DEF")
        return defined[used]
    children = [resolve(child, defined) for child in element]
    if element.tag in _UNSUPPORTED:
        raise Sim3dError(f"{element.tag} nodes are not supported: export faces instead")
    node = X3dNode(element.tag, dict(element.attrib), children)
    defined[element.get("DEF")] = node
    return node
