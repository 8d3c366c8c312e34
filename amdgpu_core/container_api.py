"""The public functions `info`, `extract`, `bundle` and `replace`, which work on code objects and their containers."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypedDict, cast

from amdgpu_core.diagnostics import Rejected, make_file_error
from amdgpu_core.support.argument_validation import (
    validate_bytes,
    validate_flag,
    validate_iterable,
    validate_optional_integer,
    validate_optional_string,
    validate_path,
)
lazy from amdgpu_core.objects.kernel_summary import summarize_container
lazy from amdgpu_core.objects.offload.containers import iterate_members
lazy from amdgpu_core.patching.containers import bundle_code_objects, replace_code_object
lazy from amdgpu_core.registry.manager import get_registry


class ArgumentInfo(TypedDict):
    """One argument in a kernel's metadata. A value is None if the metadata omits it."""

    name: str | None
    type: str | None
    kind: str | None
    offset: int | None
    size: int | None


class KernelInfo(TypedDict):
    """One kernel, as `amdgpu info --json` prints it. A value from the metadata is None if the metadata omits it."""

    index: int
    target: str
    code_object_version: int
    name: str
    demangled_name: str
    code_size: int | None
    wave_size: int
    vgprs: int | None
    agprs: int | None
    sgprs: int | None
    max_workgroup_size: int | None
    allocated_vgprs: int
    allocated_sgprs: int
    lds_size: int
    scratch_size: int
    kernarg_size: int
    occupancy: int | None
    occupancy_limits: dict[str, int]
    occupancy_workgroup_size: int | None
    arguments: list[ArgumentInfo]


@dataclass(frozen=True)
class ExtractedCodeObject:
    """One code object of a container. `index` selects it in `disassemble` and `replace`."""

    index: int
    target: str
    data: bytes


class InterfaceWarning(UserWarning):
    """`replace` has removed or changed a kernel or variable that the host program may rely on."""


def info(data: bytes, target: str | None = None, *, name: str | os.PathLike[str] = "<bytes>") -> list[KernelInfo]:
    """Describe each kernel in the code object or container `data`, or raise AssemblyError.

    `target` is a target ID that selects code objects, and `name` is the file name in errors.
    """
    data, name = validate_bytes("data", data), validate_path("name", name)
    try:
        selected_target = get_registry().resolve_target_options(validate_optional_string("target", target), None)
        return cast(list[KernelInfo], summarize_container(data, selected_target))
    except Rejected as error:
        raise make_file_error(error, name) from None


def extract(
    data: bytes, target: str | None = None, *, name: str | os.PathLike[str] = "<bytes>"
) -> list[ExtractedCodeObject]:
    """Return the code objects in the container `data`. Raise AssemblyError if it is malformed or has none.

    `target` is a target ID that selects code objects, and `name` is the file name in errors.
    """
    data, name = validate_bytes("data", data), validate_path("name", name)
    try:
        selected_target = get_registry().resolve_target_options(validate_optional_string("target", target), None)
        return [
            ExtractedCodeObject(member.member_index, member.resolve_target_id(selected_target), bytes(member.data))
            for member in iterate_members(data, selected_target)
        ]
    except Rejected as error:
        raise make_file_error(error, name) from None


def bundle(code_objects: Iterable[bytes], *, compress: bool = False) -> bytes:
    """Return an offload bundle of `code_objects`, which are for different targets, or raise AssemblyError.

    `compress` compresses it with zstd.
    """
    files = [
        (f"<code object {number}>", validate_bytes("each of code_objects", content))
        for number, content in enumerate(validate_iterable("code_objects", code_objects), 1)
    ]
    return bundle_code_objects(files, validate_flag("compress", compress))


def replace(container: bytes, code_object: bytes, *, index: int | None = None, kernel: str | None = None) -> bytes:
    """Return `container` with `code_object` instead of the member for the same target, or raise AssemblyError.

    `index` selects the member if several match. If `kernel` is set, only that kernel is replaced, and `container` may
    also be a code object. Issue an InterfaceWarning for each kernel or variable that is missing or has changed.
    """
    result, diagnostics = replace_code_object(
        ("<container>", validate_bytes("container", container)),
        ("<code object>", validate_bytes("code_object", code_object)),
        validate_optional_integer("index", index),
        validate_optional_string("kernel", kernel),
    )
    for diagnostic in diagnostics:
        warnings.warn(diagnostic.message, InterfaceWarning, stacklevel=2)
    return bytes(result)
