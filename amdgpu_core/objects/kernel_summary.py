"""Summarizes the resource usage of each kernel in a code object, from its descriptor and metadata."""

from functools import lru_cache
from math import prod
from typing import Any

from amdgpu_core.isa.descriptors import DescriptorLayout, Resources
from amdgpu_core.isa.targets import Target
from amdgpu_core.objects.code_object import DESCRIPTOR_SUFFIX, CodeObject, FunctionInfo
from amdgpu_core.objects.elf import notes
from amdgpu_core.objects.elf.reader import FileContent
from amdgpu_core.objects.offload.containers import iterate_members
from amdgpu_core.objects.symbol_names import demangle_name
from amdgpu_core.support.native import python_function
lazy from amdgpu_core.objects.metadata.unpacking import unpack_document
lazy from amdgpu_core.objects.metadata.v2 import unpack_v2_leniently

_COUNT_KEYS = {
    "vgprs": (".vgpr_count", "NumVGPRs"),
    "agprs": (".agpr_count", ""),
    "sgprs": (".sgpr_count", "NumSGPRs"),
    "max_workgroup_size": (".max_flat_workgroup_size", "MaxFlatWorkGroupSize"),
}
"""For each summary key, the metadata key and its equivalent in code object version 2."""
_SIZE_KEYS = {
    "lds_size": (".group_segment_fixed_size", "GroupSegmentFixedSize"),
    "scratch_size": (".private_segment_fixed_size", "PrivateSegmentFixedSize"),
    "kernarg_size": (".kernarg_segment_size", "KernargSegmentSize"),
}
_DYNAMIC_LDS_KINDS = ("dynamic_shared_pointer", "hidden_dynamic_lds_size", "DynamicSharedPointer")
_ARGUMENT_KEYS = {
    "name": (".name", "Name"),
    "type": (".type_name", "TypeName"),
    "kind": (".value_kind", "ValueKind"),
    "offset": (".offset", ""),
    "size": (".size", "Size"),
}


def summarize_container(
    data: FileContent, target: Target | None, converts_arguments: bool = True
) -> list[dict[str, Any]]:
    """Apply `summarize_kernels` to each code object in `data` that matches `target`, and add the code object's keys."""
    summaries = []
    for member in iterate_members(data, target):
        code_object = CodeObject(member.data, target)
        common_fields = {
            "index": member.member_index,
            "target": code_object.target.id,
            "code_object_version": code_object.version,
        }
        summaries += [common_fields | summary for summary in summarize_kernels(code_object, converts_arguments)]
    return summaries


def summarize_kernels(
    code_object: CodeObject, converts_arguments: bool = True, entries: dict[str, dict[Any, Any]] | None = None
) -> list[dict[str, Any]]:
    """Return a summary of each kernel. Values from the metadata are None for a kernel without a metadata entry.

    If `converts_arguments` is false, `arguments` contains the raw metadata entries, which suffice for counting.
    `entries` is the result of `read_kernel_metadata`, if the caller has it.
    """
    entries = read_kernel_metadata(code_object) if entries is None else entries
    summaries = [
        _summarize_kernel(kernel, entries.get(kernel.name, {}), converts_arguments) for kernel in code_object.kernels
    ]
    for kernel in code_object.find_unnamed_kernels():
        summaries.append(
            _summarize_kernel(kernel, entries.get(kernel.name, {}), converts_arguments) | {"code_size": None}
        )
    return summaries


def read_kernel_metadata(code_object: CodeObject) -> dict[str, dict[Any, Any]]:
    """Return the metadata entry of each kernel, by the name of its code symbol."""
    entries = {}
    for kind, content in code_object.elf.iterate_notes():
        if kind == notes.METADATA:
            for entry in _get_mapping_list(unpack_document(content), "amdhsa.kernels"):
                if isinstance(symbol := entry.get(".symbol"), str):
                    entries[symbol.removesuffix(DESCRIPTOR_SUFFIX)] = entry
        elif kind == notes.V2_METADATA:
            for entry in _get_mapping_list(unpack_v2_leniently(content), "Kernels"):
                name = str(entry.get("Name"))
                entries[name] = dict(entry)
                for key in ("CodeProps", "Attrs"):
                    entries[name] |= entry[key] if isinstance(entry.get(key), dict) else {}
    return entries


def _get_mapping_list(parent: Any, key: str) -> list[dict[Any, Any]]:
    items = parent.get(key) if isinstance(parent, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _extract_values(
    entry: dict[Any, Any], keys: dict[str, tuple[str, str]], value_types: tuple[type, ...]
) -> dict[str, Any]:
    """Return the value in `entry` for each of `keys`, or None if it is missing or has none of `value_types`."""
    values = {}
    for name, (key, v2_key) in keys.items():
        value = entry[key] if key in entry else entry.get(v2_key)
        values[name] = value if type(value) in value_types else None
    return values


@python_function
def _get_required_workgroup_size(entry: dict[Any, Any]) -> int:
    """Return 0 if the metadata `entry` has none."""
    dimensions = entry.get(".reqd_workgroup_size", entry.get("ReqdWorkGroupSize"))
    if isinstance(dimensions, list) and dimensions and all(type(size) is int and size > 0 for size in dimensions):
        return int(prod(dimensions[:3]))
    return 0


@python_function
@lru_cache(1024)  # many kernels of a library have the same resources
def _compute_occupancy(
    layout: DescriptorLayout, resources: Resources, required_size: int, max_size: int
) -> tuple[int, dict[str, int]]:
    """Return a work-group size and the occupancy limits with it.

    The size is `required_size`, or else the largest that `max_size` and the registers allow, or 0 if it is unknown.
    """
    size = required_size or min(max_size, layout.get_max_workgroup_size(resources) or max_size)
    return size, layout.occupancy(resources, size)


def get_dispatch_resources(kernel: FunctionInfo, entry: dict[Any, Any]) -> Resources:
    """HIP dispatches with the segment sizes in the metadata `entry`, not with the descriptor's."""
    assert kernel.layout is not None
    resources = kernel.layout.resources(kernel.descriptor)
    for name, size in _extract_values(entry, _SIZE_KEYS, (int,)).items():
        if size is not None and 0 <= size != getattr(resources, name):
            resources = resources._replace(**{name: size})
    return resources


@python_function
def has_dynamic_lds(entry: dict[Any, Any]) -> bool:
    """Whether an argument in the metadata `entry` shows that a launch adds LDS."""
    arguments = _get_mapping_list(entry, ".args") + _get_mapping_list(entry, "Args")
    return any(argument.get(".value_kind", argument.get("ValueKind")) in _DYNAMIC_LDS_KINDS for argument in arguments)


def _summarize_kernel(kernel: FunctionInfo, entry: dict[Any, Any], converts_arguments: bool) -> dict[str, Any]:
    assert kernel.layout is not None
    resources, counts = get_dispatch_resources(kernel, entry), _extract_values(entry, _COUNT_KEYS, (int,))
    size_limits = _get_required_workgroup_size(entry), max(counts["max_workgroup_size"] or 0, 0)
    workgroup_size, occupancy = _compute_occupancy(kernel.layout, resources, *size_limits)
    arguments = _get_mapping_list(entry, ".args") + _get_mapping_list(entry, "Args")
    if converts_arguments:
        arguments = [_extract_values(argument, _ARGUMENT_KEYS, (int, str)) for argument in arguments]
    return {
        "name": kernel.name,
        "demangled_name": demangle_name(kernel.name),
        "code_size": kernel.end - kernel.start,
        "wave_size": resources.wave_size,
        **counts,
        "allocated_vgprs": resources.vgprs,
        "allocated_sgprs": resources.sgprs,
        "lds_size": resources.lds_size,
        "scratch_size": resources.scratch_size,
        "kernarg_size": resources.kernarg_size,
        "occupancy": min(occupancy.values(), default=None),
        "occupancy_limits": dict(occupancy),
        "occupancy_workgroup_size": workgroup_size or None,
        "arguments": arguments,
    }
