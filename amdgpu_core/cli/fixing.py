"""`check --fix` and `--diff`: reads a source, and replaces its files or prints their changes."""

import os
import stat

from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.checker.files import Report, Selection
from amdgpu_core.cli.console import STANDARD_STREAM, get_input_name, read_input, write_output
from amdgpu_core.cli.outputs import clear_protected_inputs, open_outputs
from amdgpu_core.diagnostics import Rejected, make_file_error
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.sources import (
    PREPROCESSED_SUFFIXES,
    decode_text,
    normalize_source,
    read_file,
    read_regular_file,
)
from amdgpu_core.transforms.fixing import fix_source
from amdgpu_core.transforms.source_files import SourceFile
lazy from amdgpu_core.syntax.preprocessor_usage import needs_preprocessor

_WRITE_PERMISSIONS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class FixOutcome(Record):
    report: Report
    """Of the fixed source."""
    has_failed: bool
    """Whether a fix could not be inserted, or has only been printed."""


def fix_path(
    path: str,
    options: AssemblerOptions,
    selection: Selection,
    inserts_delays: bool,
    printed_contents: dict[str, bytes] | None,
) -> FixOutcome:
    """Raise AssemblyError, and change no file, if the source cannot be fixed or a file cannot be replaced.

    Unless `printed_contents` is None, print a diff instead of replacing files, and record their fixed contents there by
    real path. Those replace the files in later calls, so that the diffs of a shared include apply in sequence.
    """
    name, prints_diff = get_input_name(path), printed_contents is not None

    def get_printed_content(file_path: str) -> bytes | None:
        return printed_contents.get(os.path.realpath(file_path)) if printed_contents else None

    options = options._replace(read_include=lambda include: get_printed_content(include) or read_regular_file(include))
    try:
        content = get_printed_content(name) or read_input(path)
        if path.endswith(PREPROCESSED_SUFFIXES) and needs_preprocessor(normalize_source(content)):
            message = "a source that needs the C preprocessor cannot be fixed in place"
            raise Rejected(
                message, "assemble it with --insert-waits, or insert the lines that `check` names", code="file"
            )
        fixed = fix_source(content, name, options, inserts_delays)
        report = fixed.check_result(selection)
        changed = [file for file in fixed.files if file.content != file.original]
        if printed_contents is not None:
            printed_contents.update({os.path.realpath(file.path): file.content for file in changed})
            write_output(STANDARD_STREAM, "".join(file.format_diff() for file in changed))
        elif path == STANDARD_STREAM:
            _replace_files([file for file in changed if file is not fixed.files[0]])
            write_output(STANDARD_STREAM, decode_text(fixed.files[0].content))
        else:
            _replace_files(changed)
    except Rejected as error:
        raise make_file_error(error, name) from None
    return FixOutcome(report, bool(fixed.obstacles or (prints_diff and changed)))


def _replace_files(files: list[SourceFile]) -> None:
    for file in files:
        try:
            status = os.stat(file.path)
        except OSError as error:
            raise Rejected(f"cannot replace {file.path}: {error.strerror}", code="file") from None
        if not stat.S_ISREG(status.st_mode):
            raise Rejected(f"{file.path} is not a regular file, so it cannot be replaced", "use --diff", code="file")
        # A rename would replace a read-only file.
        if not (status.st_mode & _WRITE_PERMISSIONS and os.access(file.path, os.W_OK)):
            raise Rejected(f"{file.path} is read-only, so no fix is applied", "use --diff to print them", code="file")
        if read_file(file.path) != file.original:
            raise Rejected(f"{file.path} was modified during the check, so no fix is applied", code="file")
    clear_protected_inputs()
    with open_outputs([file.path for file in files]) as outputs:
        for file, output in zip(files, outputs, strict=True):
            output.write_text([file.content])
