"""Adds the names of kernel blocks to diagnostics, which otherwise identify registers by number."""

import math
import re
from collections.abc import Iterable

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.kernel_blocks.names import NAME_PATTERN, NameTable, describe_scope
from amdgpu_core.diagnostics import Diagnostic, Location, Note, nearest
from amdgpu_core.isa.registers import Register
from amdgpu_core.support import limits
from amdgpu_core.syntax.lexer import GENERATED_FILE

_REGISTER_PATTERN = re.compile(r"(?<![\w(])([a-z]+)(?:(\d+)|\[(\d+):(\d+)\])(?![\w)]|\.[lh])")
_UNDEFINED_SUFFIX = " is never defined"


def list_undeclared_symbols(names: NameTable, undefined_symbol_errors: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Return a warning for each undefined symbol that is not declared global, and so is probably a misspelled name."""
    return [
        error._replace(severity="warning")
        for error in undefined_symbol_errors
        if not names.has_symbol(error.message.removesuffix(_UNDEFINED_SUFFIX))
    ]


def explain_diagnostics(names: NameTable, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [
        _explain_diagnostic(names, diagnostic) if index < limits.SUGGESTIONS else diagnostic
        for index, diagnostic in enumerate(map(_relocate_generated_diagnostic, diagnostics))
    ]


def _relocate_generated_diagnostic(diagnostic: Diagnostic) -> Diagnostic:
    """Move a diagnostic in the expansion of a directive to that directive."""
    if diagnostic.location.file != GENERATED_FILE or not diagnostic.notes:
        return diagnostic
    hint = "" if diagnostic.code == "symbol" else diagnostic.hint  # Its hint is about macros.
    return diagnostic._replace(location=diagnostic.notes[0].location, hint=hint, notes=diagnostic.notes[1:])


def _explain_diagnostic(names: NameTable, diagnostic: Diagnostic) -> Diagnostic:
    location, hint, notes = diagnostic.location, diagnostic.hint, list(diagnostic.notes)
    if diagnostic.code in ("registers", "symbol", "syntax", "kernel-block"):  # about a declaration or the syntax
        return diagnostic
    message = add_register_names(names, diagnostic.message, location, diagnostic.notes)
    line = _get_outermost_line(location, diagnostic.notes)
    operand_text = location.text[location.column - 1 :][: location.length]
    for word in dict.fromkeys(filter(names.history.__contains__, NAME_PATTERN.findall(operand_text))):
        values = _find_values(names, word, line)
        if not values and not names.has_symbol(word):
            prefix = "" if message == f"{word} is not in scope" else f"{word} is not in scope: "
            hint = prefix + describe_scope(names.history[word][0][0])
        elif len(values) == 1 and f"{word} is" not in hint and f"({values[0]})" not in message:
            notes.insert(0, Note(location, f"{word} is {values[0]}"))
            if (
                not hint
                and isinstance(values[0], int)
                and word == operand_text
                and message.endswith(f"not {values[0]}")
            ):
                hint = (
                    f"{word} is the offset of an argument or an LDS variable, not its value; load that into a register"
                )
    if not hint and (f"{operand_text} is not defined" in message or message == operand_text + _UNDEFINED_SUFFIX):
        hint = nearest(operand_text, names.history)
    return diagnostic._replace(message=message, hint=hint, notes=tuple(notes))


def add_register_names(names: NameTable, message: str, location: Location, chain: tuple[Note, ...]) -> str:
    """Put its name before each register in `message` that the line at `location` refers to by name."""
    line, registers = _get_outermost_line(location, chain), {}
    for word in dict.fromkeys(filter(names.history.__contains__, NAME_PATTERN.findall(location.text))):
        if len(values := _find_values(names, word, line)) == 1 and isinstance(values[0], Register):
            registers[word] = values[0]

    def add_name(match: re.Match[str]) -> str:
        first, last = int(match[2] or match[3]), int(match[2] or match[4])
        for name, (file, start, width, _) in registers.items():
            if match[1] in file.prefixes and start <= first <= last < start + width:
                indices = f"{first - start}:{last - start}" if first < last else first - start
                return f"{name}{'' if last - first + 1 == width else f'[{indices}]'} ({match[0]})"
        return match[0]

    return _REGISTER_PATTERN.sub(add_name, message)


def _find_values(names: NameTable, name: str, line: int) -> list[Register | int]:
    """Return the values that `name` has in `line` of the main file. A macro or shadowing may give several."""
    if name not in names.line_spans:
        names.line_spans[name] = [
            (_get_range_line(start), _get_range_line(scope.end_range) if scope.end_range else math.inf, value)
            for (value, start, _), scope in names.history[name]
            if value is not None
        ]
    return list(dict.fromkeys(value for first, last, value in names.line_spans[name] if first <= line <= last))


def _get_range_line(source_range: SourceRange) -> int:
    frame = source_range.frame
    return _get_outermost_line(frame.get_location(source_range.start, source_range.end), frame.get_expansion_notes())


def _get_outermost_line(location: Location, notes: tuple[Note, ...]) -> int:
    expansions = [note for note in notes if note.message.startswith(("in ", "included "))]
    return (expansions[-1].location if expansions else location).line
