"""VRML97's syntax, turned into the elements of X3D, which has the same nodes."""

import re
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from sim3d_actor.errors import Sim3dError

# A comment, a string, a bracket, a whole run of numbers, or a word.
_TOKEN = re.compile(
    r'#[^\r\n]*|("(?:[^"\\]|\\.)*+"|[][{}]|[-+.\d][-+.\deExXa-fA-F\s,]*(?<![a-zA-Z])(?![^\s,\]}#])|[^][{}\s,"#]+)'
)
_SKIPPED = {"ROUTE": 3, "PROFILE": 1, "COMPONENT": 1, "META": 2}  # statements, and their numbers of words


def parse(text: str) -> Any:
    """Return a scene element. Fields become attributes, and nodes in any field become children."""
    if not text.startswith(("#VRML V2", "#X3D")):
        raise Sim3dError("only VRML 2 (VRML97) and X3D are read, and the file starts as neither")
    tokens = [token for token in _TOKEN.findall(text) if token][::-1]
    open_nodes, field, name = [scene := Element("Scene")], "", None
    while tokens:
        token, node = tokens.pop(), open_nodes[-1]
        if token in ("PROTO", "EXTERNPROTO"):
            raise Sim3dError("prototypes (PROTO) are not supported")
        if token in _SKIPPED:
            del tokens[-_SKIPPED[token] :]
        elif token == "UNIT":
            category, _, factor = tokens.pop(), tokens.pop(), tokens.pop()
            SubElement(scene, "unit", category=category, conversionFactor=factor)
        elif token == "DEF":
            name = tokens.pop()
        elif token == "USE":
            SubElement(node, "USE", USE=tokens.pop())
        elif token == "}":
            open_nodes.pop()
        elif tokens and tokens[-1] == "{":
            tokens.pop()
            open_nodes.append(SubElement(node, token, {"DEF": name} if name else {}))
            name = None
        elif token[0] in '"+-.0123456789' or token in ("TRUE", "FALSE"):
            node.set(field, f"{node.get(field, '')} {token}")
        elif token not in ("[", "]", "NULL"):
            field = token
    if open_nodes != [scene]:
        raise Sim3dError("the file is truncated: a brace is not closed")
    return scene
