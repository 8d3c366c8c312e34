"""The public functions `analyze`, `decode` and `diff`, which accept the same inputs as `check`."""

import os
from collections.abc import Iterable, Mapping

from amdgpu_core.api import build_options, build_selection, convert_input, resolve_input_name
from amdgpu_core.diagnostics import Rejected, make_file_error
from amdgpu_core.program import Program
from amdgpu_core.support.argument_validation import (
    validate_flag,
)
lazy from amdgpu_core.checker.files import load_files
lazy from amdgpu_core.inspection.comparison import Difference, compare_inputs
lazy from amdgpu_core.inspection.instructions import DecodedInstruction, decode_function
lazy from amdgpu_core.inspection.kernels import analyze_input, select_functions
lazy from amdgpu_core.inspection.results import KernelAnalysis


def analyze(
    source: str | bytes | Program,
    target: str | None = None,
    *,
    name: str | os.PathLike[str] = "<source>",
    wave: int | None = None,
    include_dirs: Iterable[str | os.PathLike[str]] = (),
    defines: Mapping[str, int] | None = None,
    raw: bool = False,
    kernel: str | None = None,
    index: int | None = None,
    instructions: bool = False,
) -> list[KernelAnalysis]:
    """Return the register pressure, occupancy and loops of each kernel, or raise AssemblyError.

    `instructions` adds each instruction's live and free registers, and the basic blocks. The other parameters are those
    of `check`.
    """
    name, selection = resolve_input_name(source, "name", name, "<source>"), build_selection(raw, kernel, index)
    try:
        options = build_options(target, wave, None, include_dirs, defines, (), False)
        content = convert_input(source)
    except Rejected as error:
        raise make_file_error(error, name) from None
    return analyze_input(content, name, options, selection, validate_flag("instructions", instructions), False)


def decode(
    source: str | bytes | Program,
    target: str | None = None,
    *,
    name: str | os.PathLike[str] = "<source>",
    wave: int | None = None,
    include_dirs: Iterable[str | os.PathLike[str]] = (),
    defines: Mapping[str, int] | None = None,
    raw: bool = False,
    kernel: str | None = None,
    index: int | None = None,
) -> list[DecodedInstruction]:
    """Return the instructions of each function, and of each code section without one, or raise AssemblyError.

    The parameters are those of `check`, but they must select exactly one code object.
    """
    name, selection = resolve_input_name(source, "name", name, "<source>"), build_selection(raw, kernel, index)
    try:
        options = build_options(target, wave, None, include_dirs, defines, (), False)
        (_, file), *other_files = load_files(convert_input(source), name, options, selection)
        if other_files:
            message = f"the file contains {1 + len(other_files)} matching code objects"
            raise Rejected(message, "select one with `target`, `kernel` or `index`", code="target")
        return [item for function in select_functions(file, kernel) for item in decode_function(file, function)]
    except Rejected as error:
        raise make_file_error(error, name) from None


def diff(
    old: str | bytes | Program,
    new: str | bytes | Program,
    target: str | None = None,
    *,
    old_name: str | os.PathLike[str] = "<old>",
    new_name: str | os.PathLike[str] = "<new>",
    wave: int | None = None,
    include_dirs: Iterable[str | os.PathLike[str]] = (),
    defines: Mapping[str, int] | None = None,
    raw: bool = False,
    kernel: str | None = None,
    index: int | None = None,
) -> list[Difference]:
    """Return a Difference for each kernel, function or variable that has changed, or raise AssemblyError.

    The parameters are those of `check`, and apply to both inputs.
    """
    old_name = resolve_input_name(old, "old_name", old_name, "<old>")
    new_name = resolve_input_name(new, "new_name", new_name, "<new>")
    selection, name = build_selection(raw, kernel, index), old_name
    try:
        options = build_options(target, wave, None, include_dirs, defines, (), False)
        old_content, name = convert_input(old), new_name
        new_content = convert_input(new)
    except Rejected as error:
        raise make_file_error(error, name) from None
    return compare_inputs((old_name, old_content), (new_name, new_content), options, selection)
