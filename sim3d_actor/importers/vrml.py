"""VRML97's syntax, turned into the elements of X3D, which has the same nodes."""

import re
from xml.etree.ElementTree import Element, SubElement

from sim3d_actor.errors import Sim3dError

_TOKEN = re.compile(
    r"""
    \#[^\r\n]*  # a comment, which is left out of the group
    | (
        "(?:[^"\\]|\\.)*+"  # a string
        | [][{}]  # a bracket
        | [-+.\d][-+.\deExXa-fA-F\s,]*(?<![a-zA-Z])(?![^\s,\]}\#])  # a whole run of numbers
        | [^][{}\s,"\#]+  # a word
    )
    """,
    re.VERBOSE,
)
_SKIPPED = {"ROUTE": 3, "PROFILE": 1, "COMPONENT": 1, "META": 2}  # statements, and their numbers of words
_VALUE_STARTS = '"+-.0123456789'


def parse_vrml(text: str) -> Element:
    """Return a scene element. Fields become attributes, and nodes in any field become children."""
    if not text.startswith(("#VRML V2", "#X3D")):
        raise Sim3dError("only VRML 2 (VRML97) and X3D are read, and the file starts as neither")
    return _Parser(text).parse()


class _Parser:
    """Takes tokens one by one, without recursion, and adds to the innermost node that is open."""

    def __init__(self, text: str) -> None:
        self._tokens = [token for token in reversed(_TOKEN.findall(text)) if token]  # the next is last
        self._scene = Element("Scene")
        self._open = [self._scene]
        self._field = ""  # the one that values go to
        self._name: str | None = None  # that DEF has given to the next node

    def parse(self) -> Element:
        """Return the scene, once all tokens are taken."""
        while self._tokens:
            self._take(self._tokens.pop(), self._open[-1])
        if self._open != [self._scene]:
            raise Sim3dError("the file is truncated: a brace is not closed")
        return self._scene

    def _take(self, token: str, node: Element) -> None:
        tokens = self._tokens
        if token in ("PROTO", "EXTERNPROTO"):
            raise Sim3dError("prototypes (PROTO) are not supported")
        if token in _SKIPPED:
            del tokens[-_SKIPPED[token] :]
        elif token == "UNIT":
            category = tokens.pop()
            tokens.pop()  # the unit's name
            SubElement(self._scene, "unit", category=category, conversionFactor=tokens.pop())
        elif token == "DEF":
            self._name = tokens.pop()
        elif token == "USE":
            SubElement(node, "USE", USE=tokens.pop())
        elif token == "}":
            self._open.pop()
        elif tokens and tokens[-1] == "{":
            tokens.pop()
            attributes = {"DEF": self._name} if self._name else {}
            self._open.append(SubElement(node, token, attributes))
            self._name = None
        elif token[0] in _VALUE_STARTS or token in ("TRUE", "FALSE"):
            node.set(self._field, f"{node.get(self._field, '')} {token}")
        elif token not in ("[", "]", "NULL"):
            self._field = token
