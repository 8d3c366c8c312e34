"""Expands `@FILE` arguments, with the quoting rules of LLVM's tools."""

import codecs
import os
from collections.abc import Iterable, Iterator
lazy import re

from amdgpu_core.cli.console import UsageError
from amdgpu_core.cli.outputs import protect_inputs
from amdgpu_core.diagnostics import Rejected
lazy from amdgpu_core.syntax.sources import read_file

_MAX_DEPTH = 16
_ARGUMENT_PATTERN = r"""(?s)(?:[^ \t\r\n\\"']++|\\.?|"(?:[^"\\]++|\\.?)*+"?|'(?:[^'\\]++|\\.?)*+'?)++"""


def expand_response_files(arguments: Iterable[str], depth: int = 0) -> Iterator[str]:
    """Yield `arguments`, with each `@FILE` replaced by the arguments in that file."""
    for argument in arguments:
        if not argument.startswith("@") or (os.path.exists(argument) and not os.path.exists(argument[1:])):
            yield argument
            continue
        path = argument[1:]
        if depth == _MAX_DEPTH:
            raise UsageError(
                f"response files are nested more than {depth} deep", f"check whether {path} includes itself"
            )
        protect_inputs([path])
        try:
            text = _decode_content(read_file(path))
            if "\0" in text:
                raise ValueError("an argument contains a NUL byte")
        except (Rejected, ValueError) as error:
            raise UsageError(f"in the response file {path}: {error}") from None
        yield from expand_response_files(_split_arguments(text), depth + 1)


def _decode_content(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16")
    return os.fsdecode(content.removeprefix(codecs.BOM_UTF8))


def _split_arguments(text: str) -> list[str]:
    """Unlike in a shell, a backslash also escapes inside single quotes, and the end of `text` closes a quote."""
    if text.isascii() and not any(char in text for char in "\\\"'"):
        return text.split()
    return [_unquote_argument(argument) for argument in re.findall(_ARGUMENT_PATTERN, text)]


def _unquote_argument(argument: str) -> str:
    characters, open_quote = [], ""
    remaining_characters = iter(argument)
    for char in remaining_characters:
        if char == "\\":
            characters.append(next(remaining_characters, char))
        elif char in (open_quote or "\"'"):
            open_quote = "" if open_quote else char
        else:
            characters.append(char)
    return "".join(characters)
