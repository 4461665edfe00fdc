"""XML as robot and model files have it, made plain and safe for the readers."""

from contextlib import suppress

from lxml import etree

from sim3d_actor.errors import Sim3dError

_EXTENSION = "extension"  # the tag that marks an element for removal


def parse_xml(data: bytes) -> etree.Element:
    """Return the root element, without namespaces, comments or prefixed extensions."""
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True, recover=True)
    with suppress(etree.XMLSyntaxError):  # the log has it too
        root = etree.fromstring(data.lstrip(), parser)
    for error in parser.error_log.filter_from_errors():
        # Gazebo allows undeclared prefixes and "--" in a comment, and its own files have both.
        if error.domain_name != "NAMESPACE" and error.type_name != "ERR_HYPHEN_IN_COMMENT":
            raise Sim3dError(f"line {error.line}: truncated, or not well-formed XML")

    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise Sim3dError("XML entities are not allowed")

    for element in root.iter(etree.Element):
        _drop_namespace(element)
    etree.strip_elements(root, _EXTENSION, etree.Comment, etree.PI, with_tail=False)
    etree.cleanup_namespaces(root)
    return root


def _drop_namespace(element: etree.Element) -> None:
    """Leave `element` with a bare tag and no prefixed attributes, or mark it as an extension."""
    _, _, tag = element.tag.rpartition("}")
    undeclared_prefix, _, _ = tag.rpartition(":")
    prefix = element.prefix or undeclared_prefix
    if prefix == "xacro":
        raise Sim3dError(f"line {element.sourceline} is a macro: run xacro on the file first")
    element.tag = _EXTENSION if prefix else tag
    for name in list(element.attrib):
        if ":" in name:
            etree.strip_attributes(element, name)
