"""The class of each byte in identifiers and numbers."""

from typing import Final

NON_IDENTIFIER_CHAR: Final = 255
NON_HEX_IDENTIFIER_CHAR: Final = 16


def _build_char_classes() -> bytes:
    """Map each byte to its value as a hexadecimal digit, `NON_HEX_IDENTIFIER_CHAR` or `NON_IDENTIFIER_CHAR`."""
    char_classes = bytearray([NON_IDENTIFIER_CHAR] * 256)
    for char in "abcdefghijklmnopqrstuvwxyz_.$?0123456789":
        char_class = int(char, 16) if char in "0123456789abcdef" else NON_HEX_IDENTIFIER_CHAR
        char_classes[ord(char)] = char_classes[ord(char.upper())] = char_class
    return bytes(char_classes)


CHAR_CLASSES = _build_char_classes()
