"""Compares what the host program relies on in two code objects: kernels, their arguments, and variables."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from amdgpu_core.objects.code_object import DESCRIPTOR_SUFFIX, CodeObject
from amdgpu_core.objects.elf.model import STB_LOCAL, STT_OBJECT
from amdgpu_core.objects.kernel_summary import summarize_kernels


def find_interface_changes(old: CodeObject, new: CodeObject, kernel: str | None) -> Iterator[str]:
    """Yield a message for each incompatible change. If `kernel` is set, compare only that kernel."""
    new_arguments = _get_explicit_arguments(new)
    for name, arguments in _get_explicit_arguments(old).items():
        if kernel not in (None, name):
            continue
        if name not in new_arguments:
            yield f"kernel {name} is not in the new code object, so it can no longer be launched"
            continue
        for index, pair in enumerate(zip_longest(arguments, new_arguments[name], fillvalue="absent")):
            if pair[0] != pair[1]:
                yield f"the arguments of kernel {name} have changed: argument {index} was {pair[0]}, and is {pair[1]}"
                break
    if kernel is None:
        new_sizes = _get_variable_sizes(new)
        for name, size in _get_variable_sizes(old).items():
            if name not in new_sizes:
                yield f"variable {name} is not in the new code object"
            elif new_sizes[name] != size:
                yield f"the size of variable {name} has changed from {size} to {new_sizes[name]} bytes"


def _get_explicit_arguments(code_object: CodeObject) -> dict[str, list[str]]:
    """Describe each kernel's arguments, except the hidden ones, which the runtime fills in from the new metadata."""
    return {
        summary["name"]: [
            _describe_argument(argument)
            for argument in summary["arguments"]
            if not str(argument["kind"]).lower().startswith("hidden")
        ]
        for summary in summarize_kernels(code_object)
    }


def _describe_argument(argument: dict[str, Any]) -> str:
    offset = "" if argument["offset"] is None else f" at offset {argument['offset']}"
    return f"{argument['kind']} of {argument['size']} bytes{offset}"


def _get_variable_sizes(code_object: CodeObject) -> dict[str, int]:
    """Return the size of each exported variable, except `__hip_cuid_*`, which only identifies a compilation."""
    return {
        symbol.name: symbol.size
        for symbol in code_object.symbols
        if symbol.kind == STT_OBJECT
        and symbol.binding != STB_LOCAL
        and not symbol.name.endswith(DESCRIPTOR_SUFFIX)
        and not symbol.name.startswith("__hip_cuid_")
    }
