"""Collects the errors, warnings and notes of one pass, with their source locations."""

from typing import Any, final

from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.diagnostics import Diagnostic, Rejected, set_suggestions_enabled
from amdgpu_core.support import limits
from amdgpu_core.support.native import i64, no_gc
from amdgpu_core.syntax.identifiers import Identifier
from amdgpu_core.syntax.lexer import InputFrame, Lexer
from amdgpu_core.syntax.sources import SourceError, decode_text


@final
@no_gc
class SourceRange:
    """Byte offsets in `frame.text`. The line and column are computed only if a diagnostic needs them."""

    frame: InputFrame
    start: i64
    end: i64

    def __init__(self, frame: InputFrame, start: i64, end: i64) -> None:
        self.frame = frame
        self.start = start
        self.end = end


@final
class DiagnosticEngine:
    reported: list[Diagnostic]
    """In the order of detection, without duplicates."""
    has_errors: bool
    is_aborted: bool
    """Whether a fatal error has ended the pass."""
    _lexer: Lexer
    _options: AssemblerOptions
    _reported_keys: set[Any]
    _report_count: i64
    """Includes the duplicates that `reported` omits."""

    def __init__(self, lexer: Lexer, options: AssemblerOptions) -> None:
        self._lexer, self._options = lexer, options
        self.reported, self._reported_keys, self._report_count = [], set(), 0
        self.has_errors = self.is_aborted = False

    def get_statement_range(self) -> SourceRange:
        """Return the range from the start of the current statement to the end of the last token read."""
        return SourceRange(self._lexer.frame, self._lexer.statement_start, self._lexer.get_token_end())

    def abort_pass(self) -> None:
        self.is_aborted = True

    def report_error(self, error: Rejected, source_range: SourceRange | None = None) -> None:
        """Report `error` at `source_range`, which defaults to the current statement."""
        self.report_diagnostic(error, source_range or self.get_statement_range(), "error")

    def report_warning(self, warning: Rejected, source_range: SourceRange | None = None) -> None:
        """Report `warning` unless the options suppress it. `source_range` defaults to the current statement."""
        if warning.code not in self._options.allow and not self._options.hide_warnings:
            self.report_diagnostic(warning, source_range or self.get_statement_range(), "warning")

    def report_diagnostic(self, error: Rejected, source_range: SourceRange, severity: str) -> None:
        self.has_errors = self.has_errors or severity == "error"
        if isinstance(error, limits.LimitExceededError):
            self.abort_pass()
        if self._report_count > limits.DIAGNOSTICS:
            return
        self._report_count += 1
        diagnostic = make_diagnostic(error, source_range, severity)
        # A repeat block reports the same error in each iteration.
        key = (diagnostic.message, diagnostic.location[:3], *[note.location[:2] for note in diagnostic.notes])
        if severity == "warning":  # Report a warning once per location, whatever the expansion stack.
            key = key[:2]
        if key not in self._reported_keys:
            self._reported_keys.add(key)
            self.reported.append(diagnostic)
        if self._report_count == limits.SUGGESTIONS:
            set_suggestions_enabled(False)
        if self._report_count == limits.DIAGNOSTICS:
            message = f"stopped after {limits.DIAGNOSTICS} errors and warnings, counting repetitions"
            hint = f"correct this line, or pass --allow {error.code}" if severity == "warning" else ""
            self.report_error(limits.LimitExceededError(message, hint), source_range)

    def warn_shadowed_symbol(self, name: Identifier) -> None:
        """Warn that `name`, the last token read, is parsed as a register although it is also a symbol."""
        end: i64 = self._lexer.get_token_end()
        message = f"{name.text} is the register here, not the symbol of that name"
        self.report_warning(SourceError(message, end - name.length, end, "rename the symbol", "hidden-symbol"))

    def warn_octal(self) -> None:
        """Warn about the integer at `Lexer.octal_start`."""
        start: i64 = self._lexer.octal_start
        end: i64 = self._lexer.find_identifier_end(start)
        digits = decode_text(self._lexer.get_slice(start, end)).rstrip("uUlL")
        message = f"{digits} has a leading zero, so it is octal and its value is {int(digits, 8)}"
        self.report_warning(SourceError(message, start, end, f"for decimal, write {digits.lstrip('0')}", "octal"))


def make_diagnostic(error: Rejected, source_range: SourceRange, severity: str) -> Diagnostic:
    """Locate `error` in the frame of `source_range`. The offsets of a SourceError override those of the range."""
    frame: InputFrame = source_range.frame
    start, end = (error.start, error.end) if isinstance(error, SourceError) else (source_range.start, source_range.end)
    location = frame.get_location(start, end)
    return Diagnostic(severity, error.code, error.message, location, error.hint, frame.get_expansion_notes())
