"""What the two XML timeline formats share."""

from xml.etree.ElementTree import Element, indent, tostring


def document(root: Element) -> bytes:
    indent(root)
    prologue = f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE {root.tag}>\n'
    return f"{prologue}{tostring(root, 'unicode')}\n".encode()
