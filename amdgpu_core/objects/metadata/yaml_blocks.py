"""Extracts the indented values of one key from a YAML text, so that a repeated value is parsed only once."""

from amdgpu_core.support.native import Chars, find_byte, i64

BLOCK_PLACEHOLDER = "extracted-block"


def extract_blocks(text: str, key: str) -> tuple[str, list[str]]:
    """Return `text` with `BLOCK_PLACEHOLDER` for each block that is indented under `key`, and those blocks.

    This reads only indentation, so the caller must verify that each placeholder parses as the value of `key`.
    """
    # The meaning of a flow mapping's contents, or of a block scalar, depends on the text around it.
    needs_context: bool = "{" in text or "|" in text or (">" in text and " >" in text)
    if needs_context or BLOCK_PLACEHOLDER in text or not (text.isascii() and text.endswith("\n")):
        return text, []
    content: bytes = text.encode()
    chars: Chars = content
    key_line = f"{key}:\n"
    chunks: list[str] = []
    blocks: list[str] = []
    copied_length: i64 = 0
    key_start: i64 = text.find(key_line)
    while key_start >= 0:
        line_start: i64 = key_start
        while line_start and chars[line_start - 1] in (ord(" "), ord("-")):
            line_start -= 1
        start: i64 = key_start + len(key_line)
        end: i64 = start
        if not line_start or chars[line_start - 1] == ord("\n"):
            end = _find_block_end(chars, start, len(content), key_start - line_start)
        if end > start:
            chunks += text[copied_length : start - 1], " ", BLOCK_PLACEHOLDER
            blocks.append(text[start:end])
            copied_length = end - 1
        key_start = text.find(key_line, end)
    return "".join([*chunks, text[copied_length:]]), blocks


def _find_block_end(chars: Chars, line_start: i64, text_length: i64, key_column: i64) -> i64:
    """Return the start of the first line from `line_start` on that has text at or before `key_column`."""
    while line_start < text_length:
        offset: i64 = line_start
        while chars[offset] == ord(" "):
            offset += 1
        if offset - line_start <= key_column and chars[offset] != ord("\n"):
            break
        line_start = find_byte(chars, ord("\n"), offset, text_length) + 1
    return line_start
