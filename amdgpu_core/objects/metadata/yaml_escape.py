"""Escapes scalars so that yaml-rs leaves them as strings, because its type resolution differs from LLVM's.

An escape character is inserted into each word that could resolve to a number or boolean, and removed after parsing.
"""

from typing import Any, Final

from amdgpu_core.support.native import Chars, i64

_ESCAPE_CHAR = "&"
"""It has no special meaning inside a plain scalar. `escape_scalars` rejects text that already contains it."""
_MAX_INDENT: Final = 100
"""Deeper nesting could overflow the stack of yaml-rs."""
_MAX_DECIMAL_LENGTH: Final = 18


def escape_scalars(text: str) -> str | None:
    """Return the escaped text, which is `text` itself if no scalar needs an escape.

    Return None for non-ASCII text, deep indentation, tabs, control characters, backslashes, tags or anchors.
    """
    if not text.isascii():
        return None
    content: bytes = text.encode()
    chars: Chars = content
    chunks: list[str] = []
    copied_length: i64 = 0
    indent_limit: i64 = _MAX_INDENT
    is_word_start: bool = True
    offset: i64
    for offset in range(len(content)):
        char: i64 = chars[offset]
        if char == ord("\n"):
            indent_limit, is_word_start = offset + _MAX_INDENT, True
        elif char < ord(" ") or char in (ord("!"), ord("&"), ord("\\"), 0x7F) or offset == indent_limit:
            return None
        elif char == ord(" "):
            is_word_start = True
        else:
            if char not in (ord("-"), ord("?"), ord(":")):
                indent_limit = -1
            if is_word_start and _needs_escape(chars, offset, len(content)):
                chunks.append(text[copied_length : offset + 1])
                copied_length = offset + 1
            is_word_start = char in (ord(","), ord(":"), ord("["), ord("{"))
    return _ESCAPE_CHAR.join([*chunks, text[copied_length:]]) if chunks else text


def _needs_escape(chars: Chars, start: i64, text_length: i64) -> bool:
    """Return whether the word at `start` needs an escape. Decimal integers, `true` and `false` do not."""
    first_char: i64 = chars[start]
    end: i64 = start + 1
    if first_char == ord("-"):
        while end < text_length and chars[end] == first_char:
            end += 1
        return not _is_word_end(chars, end, text_length)
    if not ord("0") <= first_char <= ord("9"):
        return first_char in (ord("+"), ord("_"), ord("T"), ord("F"))
    while end < text_length and ord("0") <= chars[end] <= ord("9") and first_char != ord("0"):
        end += 1
    return end - start > _MAX_DECIMAL_LENGTH or not _is_word_end(chars, end, text_length)


def _is_word_end(chars: Chars, offset: i64, text_length: i64) -> bool:
    return offset == text_length or chars[offset] <= ord(" ") or chars[offset] in (ord(","), ord("]"), ord("}"))


def unescape_scalars(node: Any) -> Any:
    if type(node) is dict:
        return {unescape_scalars(key): unescape_scalars(value) for key, value in node.items()}
    if type(node) is list:
        return [unescape_scalars(item) for item in node]
    return node.replace(_ESCAPE_CHAR, "") if type(node) is str else node
