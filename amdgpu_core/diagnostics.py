"""Errors and warnings, with their source locations and hints."""

from collections.abc import Iterable
from contextvars import ContextVar
lazy import difflib

from amdgpu_core.support.records import Record


class Rejected(Exception):
    """An error in the user's input, without a source location. The caller adds the location.

    `subject` is the name of the invalid operand or directive, from which the caller computes the source range.
    """

    code = "invalid"

    def __init__(self, message: str, hint: str = "", *, subject: str = "", code: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.subject = subject
        self.code = code or self.code


class Lossy(Rejected):
    """The input is well formed, but its bytes would mean something other than its text."""

    code = "lossy"


class UsageError(Rejected):
    """The command line is invalid."""

    code = "usage"


class Location(Record):
    """A range within the source line `text`. `line` and `column` count from 1; line 0 denotes the whole file."""

    file: str
    line: int = 0
    column: int = 0
    length: int = 0
    text: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file


class Note(Record):
    """A secondary location of a diagnostic, such as an enclosing macro call or include."""

    location: Location
    message: str


class Diagnostic(Record):
    severity: str
    code: str
    message: str
    location: Location
    hint: str = ""
    notes: tuple[Note, ...] = ()

    def __str__(self) -> str:
        return self.format_text()

    def format_text(self, use_color: bool = False) -> str:
        def apply_style(style: str, text: str) -> str:
            return f"\x1b[{style}m{text}\x1b[0m" if use_color else text

        prefix = apply_style("1", escape_unprintable(f"{self.location}:"))
        severity = apply_style("1;31" if self.severity == "error" else "1;35", f"{self.severity}:")
        lines = [f"{prefix} {severity} {escape_unprintable(self.message)} [{self.code}]"]
        if self.location.text:
            excerpt, indent, width = _extract_excerpt(self.location)
            lines += [f"    {excerpt}", "    " + " " * indent + apply_style("1;32", "^" + "~" * (width - 1))]
        if self.hint:
            lines.append(f"  {apply_style('1;36', 'hint:')} {escape_unprintable(self.hint)}")
        lines += [escape_unprintable(f"  {note.location}: {note.message}") for note in self.notes]
        return "\n".join(lines)


class AssemblyError(Exception):
    """The input has at least one error. `diagnostics` has all the errors and warnings."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def make_file_error(error: Rejected, file: str) -> AssemblyError:
    """Convert `error` to an AssemblyError that is located at `file` as a whole."""
    return AssemblyError([Diagnostic("error", error.code, error.message, Location(file), error.hint)])


def escape_unprintable(text: str) -> str:
    """Escape the unprintable characters in `text`, so that user input cannot inject terminal control sequences."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


_suggestions_enabled = ContextVar("suggestions_enabled", default=True)


def are_suggestions_enabled() -> bool:
    return _suggestions_enabled.get()


def set_suggestions_enabled(is_enabled: bool) -> None:
    """Enable or disable `nearest` in this thread, including the calls that plugins make."""
    _suggestions_enabled.set(is_enabled)


def nearest(word: str, candidates: Iterable[str]) -> str:
    """Return a "did you mean" hint with the `candidates` most similar to `word`, or "" if none is similar."""
    if not are_suggestions_enabled():
        return ""
    names = sorted(candidates)
    matches = [name for name in names if name != word and name.lower() == word.lower()]
    matches = matches or difflib.get_close_matches(word[:80], names, n=3, cutoff=0.7)
    return f"did you mean {' or '.join(matches)}?" if matches else ""


_EXCERPT_WIDTH = 200


def _extract_excerpt(location: Location) -> tuple[str, int, int]:
    """Return the source text around `location`, and the indent and width of the caret line below it."""
    start = location.column - 1
    window_start = max(0, start - _EXCERPT_WIDTH // 2)  # a line can be megabytes long
    line = location.text[window_start : start + _EXCERPT_WIDTH].replace("\t", " ").rstrip()
    start -= window_start
    excerpt_start = min(len(line) - len(line.lstrip()), start)
    excerpt_end = excerpt_start + _EXCERPT_WIDTH
    indent = len(escape_unprintable(line[excerpt_start:start]))
    width = len(escape_unprintable(line[start : min(start + location.length, excerpt_end)]))
    return escape_unprintable(line[excerpt_start:excerpt_end]), indent, max(width, 1)
