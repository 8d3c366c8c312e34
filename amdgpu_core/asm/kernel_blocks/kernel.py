"""One kernel block: its arguments, LDS, entry registers and settings, and the plain assembly that they imply."""

import math
from itertools import compress
from typing import Any

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.kernel_blocks.allocator import RegisterAllocator, get_register_mask, merge_masks
from amdgpu_core.asm.kernel_blocks.facts import KernelFacts
from amdgpu_core.asm.kernel_blocks.header import KernelHeader
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.descriptors import DESCRIPTOR_SIZE, ENTRY_ALIGNMENT, DescriptorLayout
from amdgpu_core.isa.kernel_abi import EntryAllocator, EntryRequest, KernelAbi, KernelEntry, KernelUsage
from amdgpu_core.isa.registers import Register

_MIN_KERNARG_ALIGNMENT = 4
_BRANCH_REGISTER_COUNT = 4
_BRANCH_MASK = (1 << _BRANCH_REGISTER_COUNT) - 1
_MAX_KERNARG_SIZE = 1 << 31


class KernelBlock:
    def __init__(
        self,
        header: KernelHeader,
        abi: KernelAbi,
        layout: DescriptorLayout,
        assumed_facts: KernelFacts,
        outer_allocator: RegisterAllocator,
    ) -> None:
        self.header, self.abi, self._layout = header, abi, layout
        self.allocator = RegisterAllocator(assumed_facts.numbered_registers, outer_allocator)
        self.numbered_registers: dict[str, int] = {}
        self.hardware_registers: dict[str, int] = {}
        """The masks of the entry registers, before the prologue."""
        self.setting_ranges: dict[str, SourceRange] = {}
        self._settings: dict[str, int] = {}
        self._entry_names: set[str] = set()
        self._arguments: list[dict[str, Any]] = []
        self._kernarg_size, self._kernarg_alignment, self._lds_size = 0, _MIN_KERNARG_ALIGNMENT, 0
        self._entry_error: Rejected | None = None
        """Raised at the end of the block, when the location of the setting that causes it is known."""
        _, names, settings, has_arguments, has_lds = assumed_facts
        request = EntryRequest(names, settings, header.required_size, has_arguments, has_lds)
        try:
            self.entry = abi.build_entry(
                request, EntryAllocator(self.allocator.is_numbered, self._reserve_register, self._allocate_register)
            )
        except Rejected as error:
            self.entry, self._entry_error = KernelEntry({}, {}, ()), error

    def _reserve_register(self, register: Register, name: str) -> None:
        merge_masks(self.hardware_registers, {register.file.name: get_register_mask(register)})
        self.allocator.reserve_register(register, name)

    def _allocate_register(self, directive: str, count: int, name: str) -> Register:
        return self.allocator.allocate_register(self.abi.pools[directive], count, name)

    def use_entry_register(self, name: str) -> Register:
        """Enable `name` in the next pass. Until then, return a register of the right file and width."""
        self._entry_names.add(name)
        if name in self.entry.registers:
            return self.entry.registers[name]
        allocator = EntryAllocator(
            lambda register: False,
            lambda register, name: None,
            lambda directive, count, name: Register(self.abi.pools[directive].file, 0, count),
        )
        return self.abi.build_entry(EntryRequest(frozenset([name]), {}, (), False, False), allocator).registers[name]

    def collect_facts(self) -> KernelFacts:
        names = frozenset(self._entry_names)
        return KernelFacts(self.numbered_registers, names, self._settings, bool(self._arguments), self._lds_size > 0)

    # Declarations

    def add_argument(self, name: str, size: int, alignment: int, is_pointer: bool) -> int:
        """Return the offset of the new argument."""
        if name in self.abi.load_flags:
            message = f"{name} is a modifier of the loads that read arguments, so it cannot name an argument"
            raise Rejected(message, "choose another name", code="symbol")
        offset = self._kernarg_size + -self._kernarg_size % alignment
        if offset + size > _MAX_KERNARG_SIZE:
            message = f"argument {name} ends at byte {offset + size}, but the limit is {_MAX_KERNARG_SIZE}"
            raise Rejected(message, code="kernel-block")
        kind = (
            {".value_kind": "global_buffer", ".address_space": "global"} if is_pointer else {".value_kind": "by_value"}
        )
        self._arguments.append({".name": name, ".offset": offset, ".size": size, **kind})
        self._kernarg_size, self._kernarg_alignment = offset + size, max(self._kernarg_alignment, alignment)
        return offset

    def add_lds(self, name: str, size: int, alignment: int) -> int:
        """Return the address of the new LDS variable."""
        address = self._lds_size + -self._lds_size % alignment
        if address + size > self._layout.lds_size:
            message = f"out of LDS: {name} ends at byte {address + size}, but a work-group has {self._layout.lds_size}"
            raise Rejected(message, code="kernel-block")
        self._lds_size = address + size
        return address

    def add_setting(self, name: str, value: int, source_range: SourceRange, code_object_version: int) -> None:
        if name in self._settings:
            raise Rejected(f"{name} is set twice in this block", "remove one of the two settings")
        try:
            self._layout.encode({name: value}, code_object_version)
        except Rejected as error:  # Other errors concern the settings that are still missing.
            if error.subject == name:
                raise
        self._settings[name], self.setting_ranges[name] = value, source_range

    # The expansion

    def format_start(self, has_binding: bool) -> list[str]:
        name, alignment_log2 = self.header.source_name, ENTRY_ALIGNMENT.bit_length() - 1
        binding = [] if has_binding else [f".globl {name}"]
        return [*binding, f".p2align {alignment_log2}", f".type {name}, @function", f"{name}:"]

    def count_registers(self) -> dict[str, int]:
        """Return the highest index plus 1 in each file, of the registers that are allocated or named by number."""
        masks = dict(self.allocator.used_masks)
        merge_masks(masks, self.numbered_registers)
        return {file_name: mask.bit_length() for file_name, mask in masks.items()}

    def find_branch_registers(self) -> int:
        """Return the first of the unused registers for long branches: above all others, or else in a gap."""
        pool = self.abi.pools[self.abi.branch_pool]
        used = self.allocator.used_masks.get(pool.file.name, 0) | self.numbered_registers.get(pool.file.name, 0)
        starts = (used.bit_length(), *range(pool.size))
        is_free = (start + _BRANCH_REGISTER_COUNT <= pool.size and not used >> start & _BRANCH_MASK for start in starts)
        return next(compress(starts, is_free), pool.file.size)

    def build_end(self, register_counts: dict[str, int], code_object_version: int) -> tuple[list[str], dict[str, Any]]:
        """Return the lines that follow the code, and the kernel's metadata. Raise Rejected for an invalid setting."""
        if self._entry_error is not None:
            raise self._entry_error
        kernarg_size = self._kernarg_size + -self._kernarg_size % _MIN_KERNARG_ALIGNMENT
        settings, properties = self.abi.derive_properties(
            self.entry, KernelUsage(register_counts, self._lds_size, kernarg_size)
        )
        resources = self._layout.resources(self._layout.encode(settings, code_object_version))
        header, name = self.header, self.header.source_name
        size_limit = self._layout.get_max_workgroup_size(resources) or self.abi.max_workgroup_size
        workgroup_size = math.prod(header.workgroup_size or [size_limit])
        if workgroup_size > size_limit:
            message = (
                f"kernel {header.name} has a workgroup_size of {workgroup_size}, but at most {size_limit} work-items "
                f"with {resources.vgprs} vector registers each fit in a compute unit"
            )
            raise Rejected(message, "use fewer registers or a smaller work-group", code="kernel-block")
        metadata = {
            ".name": header.name,
            ".symbol": f"{header.name}.kd",
            ".kernarg_segment_size": resources.kernarg_size,
            ".kernarg_segment_align": self._kernarg_alignment,
            ".group_segment_fixed_size": resources.lds_size,
            ".private_segment_fixed_size": resources.scratch_size,
            ".wavefront_size": resources.wave_size,
            ".max_flat_workgroup_size": workgroup_size,
            **({".reqd_workgroup_size": header.required_size} if header.required_size else {}),
            **({".uses_dynamic_stack": True} if resources.has_dynamic_stack else {}),
            **properties,
            **({".args": self._arguments} if self._arguments else {}),
        }
        lines = [
            f".size {name}, . - {name}",
            '.pushsection .rodata, "a", @progbits',
            f".p2align {DESCRIPTOR_SIZE.bit_length() - 1}",
            f".amdhsa_kernel {name}",
            *(f"\t\t{setting} {value}" for setting, value in sorted(settings.items())),
            "\t.end_amdhsa_kernel",
            ".popsection",
        ]
        return lines, metadata
