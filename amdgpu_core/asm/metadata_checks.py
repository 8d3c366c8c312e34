"""Checks that HIP can launch each kernel with its metadata, and that the metadata matches the descriptor."""

from collections.abc import Callable
from functools import cached_property, reduce
from operator import mul
from typing import Any

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.directives.blocks import TextBlock
from amdgpu_core.asm.kernel_checks import EncodedKernel
from amdgpu_core.diagnostics import Rejected, nearest
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.metadata.hsa_schema import ARGUMENT_KEYS, KERNEL_KEYS, METADATA_VERSIONS, ROOT_KEYS
from amdgpu_core.objects.metadata.yaml_reader import (
    LocatedDocument,
    NodePath,
    find_number_location,
    parse_yaml_with_locations,
)
from amdgpu_core.support import limits
from amdgpu_core.support.native import python_class
from amdgpu_core.support.records import Record

_REGISTER_COUNT_TOLERANCE = 16
"""Published kernels understate their register counts by less than this, without an effect on occupancy."""
_KEY_LEVELS = {
    **dict.fromkeys(ROOT_KEYS, "at the top level"),
    **dict.fromkeys(ARGUMENT_KEYS, "in an entry of .args"),
    **dict.fromkeys(KERNEL_KEYS, "in an entry of amdhsa.kernels"),
}
_INVALID_ROOT_KEYS = frozenset(_KEY_LEVELS) - ROOT_KEYS
_INVALID_KERNEL_KEYS = frozenset(_KEY_LEVELS) - KERNEL_KEYS
_INVALID_ARGUMENT_KEYS = frozenset(_KEY_LEVELS) - ARGUMENT_KEYS


class MetadataKeys(Record):
    """The names of the checked keys in one version of the metadata."""

    kernels: str
    name: str
    symbol: str
    properties: str | None
    """The key of the mapping that holds sizes and counts, or None if they are in the kernel's entry."""
    attributes: str | None
    """The key of the mapping that holds `required_workgroup_size`, or None if it is in the kernel's entry."""
    wave_size: str
    lds_size: str
    scratch_size: str
    kernarg_size: str
    vgpr_count: str
    sgpr_count: str
    max_workgroup_size: str
    required_workgroup_size: str
    arguments: str
    get_argument_ranges: Callable[[list[Any]], list[tuple[int, int]]]
    """Returns the offset and size of each argument."""


def _get_hsa_argument_ranges(arguments: list[Any]) -> list[tuple[int, int]]:
    return [(argument[".offset"], argument[".size"]) for argument in arguments]


def _get_v2_argument_ranges(arguments: list[Any]) -> list[tuple[int, int]]:
    ranges = []
    end: Any = 0
    for argument in arguments:
        offset = end + -end % (argument["Align"] or 1)
        ranges.append((offset, argument["Size"]))
        end = offset + argument["Size"]
    return ranges


HSA_KEYS = MetadataKeys(
    kernels="amdhsa.kernels",
    name=".name",
    symbol=".symbol",
    properties=None,
    attributes=None,
    wave_size=".wavefront_size",
    lds_size=".group_segment_fixed_size",
    scratch_size=".private_segment_fixed_size",
    kernarg_size=".kernarg_segment_size",
    vgpr_count=".vgpr_count",
    sgpr_count=".sgpr_count",
    max_workgroup_size=".max_flat_workgroup_size",
    required_workgroup_size=".reqd_workgroup_size",
    arguments=".args",
    get_argument_ranges=_get_hsa_argument_ranges,
)
V2_KEYS = MetadataKeys(
    kernels="Kernels",
    name="Name",
    symbol="Name",
    properties="CodeProps",
    attributes="Attrs",
    wave_size="WavefrontSize",
    lds_size="GroupSegmentFixedSize",
    scratch_size="PrivateSegmentFixedSize",
    kernarg_size="KernargSegmentSize",
    vgpr_count="NumVGPRs",
    sgpr_count="NumSGPRs",
    max_workgroup_size="MaxFlatWorkGroupSize",
    required_workgroup_size="ReqdWorkGroupSize",
    arguments="Args",
    get_argument_ranges=_get_v2_argument_ranges,
)


@python_class
class MetadataBlock:
    def __init__(self, block: TextBlock, document: Any, keys: MetadataKeys) -> None:
        self.block, self.document, self.keys = block, document, keys

    @cached_property
    def _locations(self) -> LocatedDocument:
        try:
            return parse_yaml_with_locations(self.block.text)
        except Rejected:  # The two YAML libraries accept slightly different texts.
            return LocatedDocument(None, {}, {})

    def locate_value(self, path: NodePath) -> SourceRange:
        """Return the range of the value at `path`, ignoring elements of `path` that are None."""
        position = self._locations.values.get(tuple(step for step in path if step is not None), (0, 0, 1))
        return self.block.get_source_range(*position)

    def locate_key(self, path: NodePath) -> SourceRange:
        return self.block.get_source_range(*self._locations.keys.get(path, (0, 0, 1)))

    def locate_property(self, kernel_path: NodePath, key: str) -> SourceRange:
        """Return the range of the value of `key`. Size warnings are common, so try a text search before parsing."""
        position = find_number_location(self.block.text, key)
        return (
            self.block.get_source_range(*position)
            if position
            else self.locate_value((*kernel_path, self.keys.properties, key))
        )


class _KernelEntry(Record):
    block: MetadataBlock
    path: NodePath
    name: str
    fields: dict[str, Any]
    properties: dict[str, Any]


@python_class
class MetadataChecker:
    """It also checks binaries, so it has no parser. `report_error` takes an error, its range, and `is_error`."""

    def __init__(
        self,
        kernels: list[EncodedKernel],
        target_name: str,
        find_symbol: Callable[[str], Any],
        report_error: Callable[[Rejected, Any, bool], None],
    ) -> None:
        self._target_name, self._find_symbol, self._report_error = target_name, find_symbol, report_error
        self._kernels = {info.kernel.descriptor_symbol.name: info for info in kernels}
        self._hint_count = 0

    def _report_metadata_error(
        self, code: str, is_error: bool, message: str, source_range: SourceRange, hint: str = ""
    ) -> None:
        self._report_error(Rejected(message, hint, code=f"kernel-{code}"), source_range, is_error)

    def mark_kernels_without_agprs(self, blocks: list[MetadataBlock]) -> None:
        """Set the AGPR count of each kernel to 0 if its metadata has none. Call this before the code is checked."""
        for block in blocks:
            for fields in block.document.get(block.keys.kernels, ()):
                info = self._kernels.get(fields[block.keys.symbol])
                if info is not None and not fields.get(".agpr_count"):
                    info.used_counts["agpr"] = 0

    def check_blocks(self, blocks: list[MetadataBlock]) -> None:
        unlisted_kernels = dict(self._kernels)
        names = set()
        for block in blocks:
            keys = block.keys
            if keys is HSA_KEYS:  # The schema of version 2 rejects every unknown key.
                self._check_structure(block)
            for index, fields in enumerate(block.document.get(keys.kernels, ())):
                properties = fields.get(keys.properties, {}) if keys.properties else fields
                entry = _KernelEntry(block, (keys.kernels, index), fields[keys.name], fields, properties)
                if entry.name in names:
                    message = f"the metadata has two kernels named {entry.name}, and the runtime finds only one"
                    self._report_metadata_error("symbol", False, message, block.locate_value((*entry.path, keys.name)))
                names.add(entry.name)
                info = self._kernels.get(fields[keys.symbol])
                self._check_arguments(entry, info)
                self._check_workgroup_size(entry, info)
                if info is None:
                    self._check_unknown_descriptor(entry)
                    continue
                unlisted_kernels.pop(fields[keys.symbol], None)
                self._check_export(info)
                self._check_sizes(entry, info)
                self._check_register_counts(entry, info)
        for info in unlisted_kernels.values():
            message = f"kernel {info.kernel.name} is not in the metadata, so HIP and OpenCL cannot launch it"
            self._report_metadata_error("symbol", False, message, info.kernel.source_range)

    # The document

    def _check_structure(self, block: MetadataBlock) -> None:
        document = block.document
        if (version := document["amdhsa.version"]) not in METADATA_VERSIONS.values():
            hint = "it is [1, 0] in code object version 3, [1, 1] in version 4, and [1, 2] in versions 5 and 6"
            message = f"the runtime does not support amdhsa.version {version}"
            self._report_metadata_error("metadata", True, message, block.locate_value(("amdhsa.version",)), hint)
        self._check_key_levels(block, (), document, _INVALID_ROOT_KEYS)
        for index, fields in enumerate(document["amdhsa.kernels"]):
            path = ("amdhsa.kernels", index)
            self._check_key_levels(block, path, fields, _INVALID_KERNEL_KEYS)
            if ".args" not in fields:
                self._check_misspelled_arguments(block, path, fields)
            elif not all(map(_INVALID_ARGUMENT_KEYS.isdisjoint, fields[".args"])):
                for argument_index, argument in enumerate(fields[".args"]):
                    self._check_key_levels(block, (*path, ".args", argument_index), argument, _INVALID_ARGUMENT_KEYS)

    def _check_key_levels(
        self, block: MetadataBlock, path: NodePath, mapping: dict[Any, Any], invalid_keys: frozenset[str]
    ) -> None:
        for key in sorted(invalid_keys.intersection(mapping)):
            message = f"the runtime ignores {key} here: it belongs {_KEY_LEVELS[key]}"
            is_error = key in (".args", "amdhsa.kernels") and bool(mapping[key])
            self._report_metadata_error(
                "metadata", is_error, message, block.locate_key((*path, key)), "check its indentation"
            )

    def _check_misspelled_arguments(self, block: MetadataBlock, path: NodePath, fields: dict[Any, Any]) -> None:
        """Detect an argument list by its contents, since the runtime ignores any unknown key."""
        for key, value in fields.items():
            if type(value) is list and value and type(value[0]) is dict and ".value_kind" in value[0]:
                message = f"the runtime ignores the key {key}, so kernel {fields['.name']} has no arguments"
                self._report_metadata_error(
                    "metadata", True, message, block.locate_key((*path, key)), "did you mean .args?"
                )

    # Symbols

    def _check_unknown_descriptor(self, entry: _KernelEntry) -> None:
        """Report that `entry` names no known descriptor. In a file without kernels, another object may define it."""
        key = entry.block.keys.symbol
        name = entry.fields[key]
        symbol = self._find_symbol(name)
        if symbol and symbol.kind == model.STT_AMDGPU_HSA_KERNEL:  # Its header is written as data.
            return
        if symbol and symbol.is_defined and symbol.kind != model.STT_FUNC:
            is_error, message = False, f"the metadata names {name}, which the loader does not recognize as a kernel"
            is_v2 = entry.block.keys is V2_KEYS
            hint = "declare it with .amdgpu_hsa_kernel" if is_v2 else "a descriptor is a global @object named *.kd"
        else:
            self._hint_count += 1
            is_error = bool(self._kernels)
            message = f"the metadata names the descriptor {name}, which this file does not define"
            hint = nearest(name, self._kernels) if self._hint_count <= limits.SYMBOL_SUGGESTIONS else ""
        self._report_metadata_error("symbol", is_error, message, entry.block.locate_value((*entry.path, key)), hint)

    def _check_export(self, info: EncodedKernel) -> None:
        kernel, symbol = info.kernel, info.kernel.descriptor_symbol
        if symbol is kernel.entry_symbol:
            return
        if symbol.binding <= model.STB_LOCAL or symbol.visibility in (model.STV_HIDDEN, model.STV_INTERNAL):
            reason = "is local or hidden"
            hint = f"put .globl {symbol.name if kernel.settings is None else kernel.name} before this"
        elif symbol.kind != model.STT_OBJECT:
            reason, hint = "is not an object", f"add .type {symbol.name}, @object"
        else:
            return
        message = f"the loader cannot find kernel {kernel.name}, because {symbol.name} {reason}"
        self._report_metadata_error("symbol", False, message, kernel.source_range, hint)

    # Resources

    def _check_sizes(self, entry: _KernelEntry, info: EncodedKernel) -> None:
        keys, layout, resources = entry.block.keys, info.kernel.layout, info.resources
        for code, key, descriptor_size, limit in (
            ("wave", keys.wave_size, resources.wave_size, 0),
            ("lds", keys.lds_size, resources.lds_size, layout.lds_size),
            ("scratch", keys.scratch_size, resources.scratch_size, layout.max_wave_scratch_size // resources.wave_size),
            ("kernarg", keys.kernarg_size, resources.kernarg_size, 0),
        ):
            size = entry.properties.get(key, descriptor_size)
            if size == descriptor_size:
                continue
            if size < 0 or 0 < limit < size:
                is_error = True
                problem = f"{self._target_name} allows at most {limit}" if size > 0 else "it cannot be negative"
            elif descriptor_size or code != "kernarg":  # A descriptor may leave the kernarg size unspecified, as 0.
                # A launch can add dynamic LDS, and published kernels overstate LDS in the descriptor.
                is_error = code == "scratch" and size < descriptor_size and resources.enables_scratch
                problem = f"the descriptor has {descriptor_size}"
            else:
                continue
            hint = "" if code == "wave" else "HIP dispatches with the size in the metadata"
            message = f"{key} of kernel {entry.name} is {size}, but {problem}"
            self._report_metadata_error(code, is_error, message, entry.block.locate_property(entry.path, key), hint)

    def _check_workgroup_size(self, entry: _KernelEntry, info: EncodedKernel | None) -> None:
        block, keys = entry.block, entry.block.keys
        key = keys.max_workgroup_size
        max_size = entry.properties.get(key)
        if max_size is None:  # Only version 2 can omit it, and such kernels can still be launched through HSA.
            message = f"kernel {entry.name} has no {key}, so HIP and OpenCL cannot load it"
            self._report_metadata_error("workgroup", False, message, block.locate_value((*entry.path, keys.name)))
            return
        if max_size <= 0:
            message = f"{key} of kernel {entry.name} is {max_size}, so no work-group can be launched"
            hint = "set it to the maximum number of work-items in a work-group"
            self._report_metadata_error("workgroup", True, message, block.locate_property(entry.path, key), hint)
            return
        attributes = entry.fields.get(keys.attributes, {}) if keys.attributes else entry.fields
        required_size = reduce(mul, attributes.get(keys.required_workgroup_size) or (0,))
        limit = (info and info.kernel.layout.get_max_workgroup_size(info.resources)) or max_size
        if required_size <= max_size <= limit or 0 < required_size <= min(max_size, limit):
            return
        if info is None or required_size > max_size:
            reason = f"{key} is {max_size}"
        else:
            reason = f"a compute unit holds at most {limit} work-items with {info.resources.vgprs} VGPRs each"
        if required_size > 0:
            message = f"kernel {entry.name} requires work-groups of {required_size} work-items, but {reason}"
            source_range = block.locate_value((*entry.path, keys.attributes, keys.required_workgroup_size))
            self._report_metadata_error("workgroup", True, message, source_range)
        else:
            message = f"{key} of kernel {entry.name} is {max_size}, but {reason}"
            hint = f"a larger work-group cannot be launched; make {key} at most {limit}"
            self._report_metadata_error("workgroup", False, message, block.locate_property(entry.path, key), hint)

    def _check_register_counts(self, entry: _KernelEntry, info: EncodedKernel) -> None:
        """Warn about understated register counts, from which HIP computes occupancy and cooperative launch limits."""
        keys, layout, resources, used_counts = entry.block.keys, info.kernel.layout, info.resources, info.used_counts
        agpr_end = resources.accum_offset + used_counts["agpr"] if used_counts.get("agpr") else 0
        vgpr_count = max(used_counts.get("vgpr", 0) - resources.shared_vgprs, agpr_end)
        for field, key, used_count in (
            ("vgprs", keys.vgpr_count, vgpr_count),
            ("sgprs", keys.sgpr_count, used_counts.get("sgpr", 0)),
        ):
            count = entry.properties.get(key, used_count)
            if count >= used_count or not used_count:
                continue
            stated: dict[str, Any] = {field: max(count, 1)}
            actual: dict[str, Any] = {field: used_count}
            stated_limits = layout.occupancy(resources._replace(**stated), 0)
            actual_limits = layout.occupancy(resources._replace(**actual), 0)
            if field in actual_limits and (
                used_count - count >= _REGISTER_COUNT_TOLERANCE
                or min(stated_limits.values()) > min(actual_limits.values())
            ):
                message = f"{key} of kernel {entry.name} is {count}, but its code uses {used_count}"
                hint = "HIP computes occupancy and the limit of cooperative launches from this count"
                self._report_metadata_error(
                    "registers", False, message, entry.block.locate_property(entry.path, key), hint
                )

    def _check_arguments(self, entry: _KernelEntry, info: EncodedKernel | None) -> None:
        keys = entry.block.keys
        limit = entry.properties.get(keys.kernarg_size)
        if limit is None:
            return
        ranges = keys.get_argument_ranges(entry.fields.get(keys.arguments, []))
        end = 0
        for offset, size in sorted(ranges):
            is_outside = offset < 0 or size < 0 or offset + size > limit
            if is_outside or (offset < end and size):
                problem = (
                    f"outside its {keys.kernarg_size} of {limit}" if is_outside else "overlapping another argument"
                )
                message = f"kernel {entry.name} has an argument at bytes {offset} to {offset + size - 1}, {problem}"
                source_range = entry.block.locate_value((*entry.path, keys.arguments, ranges.index((offset, size))))
                # Published kernels whose descriptor has no kernarg size list padding past the metadata's size.
                is_padding = offset == end == limit and info is not None and not info.resources.kernarg_size
                self._report_metadata_error("kernarg", is_outside and not is_padding, message, source_range)
                return
            end = max(end, offset + size)
