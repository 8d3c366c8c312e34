"""Runs the system's C preprocessor on a `.S` source."""

import os
import re
from collections.abc import Sequence
lazy import shlex
lazy import subprocess
lazy import tempfile

from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.cli.console import STANDARD_STREAM, get_input_name
from amdgpu_core.cli.outputs import protect_inputs
from amdgpu_core.cli.predefined_macros import build_predefined_macros
from amdgpu_core.diagnostics import AssemblyError, Diagnostic, Location, Rejected
from amdgpu_core.support.native import Text
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.line_markers import iterate_line_markers
from amdgpu_core.syntax.preprocessor_usage import needs_preprocessor
from amdgpu_core.syntax.sources import normalize_source, read_file

_MESSAGE_PATTERN = r"(?m)^(.+?)(?::(\d+)(?::(\d+))?)?: (?:fatal )?(error|warning): (.*)"
_MAX_MESSAGE_BYTES = 1 << 20


class PreprocessedSource(Record):
    text: Text
    includes: tuple[str, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()


def preprocess_if_needed(
    text: Text, path: str, options: AssemblerOptions, arguments: Sequence[str], defines_symbols: bool = False
) -> PreprocessedSource:
    """Like `run_preprocessor`, but start no process if it would not change `text`.

    If `defines_symbols`, then `options.defines` are also macros in a source that uses the preprocessor.
    """
    text = normalize_source(text)
    macro_names = [re.split("[=(]", argument[2:])[0] for argument in arguments if argument.startswith("-D")]
    if {"-include", "-imacros"}.isdisjoint(arguments) and not needs_preprocessor(text, macro_names):
        return PreprocessedSource(text)
    if defines_symbols:
        definitions = [f"-D{name}={value}" for name, value in options.defines if name.isidentifier()]
        arguments = [*definitions, *arguments]
    return run_preprocessor(text, path, options, arguments)


def run_preprocessor(text: Text, path: str, options: AssemblerOptions, arguments: Sequence[str]) -> PreprocessedSource:
    """Preprocess `text`, the contents of `path`, with cpp's `arguments`. Raise AssemblyError or Rejected on failure."""
    # The preprocessor needs the path to find the includes beside it, but cannot read a pipe a second time.
    is_regular_file = path != STANDARD_STREAM and os.path.isfile(path) and not path.startswith("/dev/")
    macros = {} if "-undef" in arguments else build_predefined_macros(options.target)
    command_arguments = [
        *("-E", "-x", "assembler-with-cpp", "-undef", "-nostdinc"),
        *(f"-D{name}={value}" for name, value in macros.items()),
        *(part for directory in options.include_dirs if directory for part in ("-I", directory)),
        *arguments,
        ("./" * path.startswith(("-", "@")) + path) if is_regular_file else "-",
    ]
    output, messages, exit_status = _run_process(command_arguments, b"" if is_regular_file else text)
    diagnostics = [
        Diagnostic(severity, "preprocessor", message, Location(file, int(line or 0), int(column or 1)))
        for file, line, column, severity, message in re.findall(_MESSAGE_PATTERN, messages)
        if severity == "error" or "preprocessor" not in options.allow
    ]
    if exit_status:
        if all(diagnostic.severity != "error" for diagnostic in diagnostics):
            message = f"the C preprocessor failed with exit status {exit_status}"
            diagnostics.append(
                Diagnostic("error", "preprocessor", message, Location(get_input_name(path)), messages.strip())
            )
        raise AssemblyError(diagnostics)
    markers = iterate_line_markers(output)
    includes = {marker.file: None for marker in markers if marker.starts_include and not marker.file.startswith("<")}
    protect_inputs(includes)
    return PreprocessedSource(output, tuple(includes), tuple(diagnostics))


def _run_process(arguments: list[str], input_text: Text) -> tuple[bytes, str, int]:
    """Return the standard output, the standard error and the exit status of the preprocessor."""
    program = os.environ.get("CPP", "").strip() or "cpp"
    # With one pipe there is no deadlock, and `read_file` can limit the size of the output.
    with tempfile.TemporaryFile() as input_file, tempfile.TemporaryFile() as error_file:
        input_file.write(input_text)
        input_file.seek(0)
        try:
            process = subprocess.Popen(
                [*shlex.split(program), *arguments],
                stdin=input_file,
                stdout=subprocess.PIPE,
                stderr=error_file,
                env=os.environ | {"LC_ALL": "C"},
            )
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            message = f"this source needs a C preprocessor, but {program} cannot be run: {reason}"
            hint = "install cpp, or set the environment variable CPP to a command such as `clang -E`"
            raise Rejected(message, hint, code="preprocessor") from None
        with process:
            assert process.stdout is not None
            try:
                output = read_file(process.stdout.fileno())
            except BaseException:
                process.kill()
                raise
        error_file.seek(0)
        return output, os.fsdecode(error_file.read(_MAX_MESSAGE_BYTES)), process.returncode
