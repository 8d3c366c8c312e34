"""The interface through which a plugin supplies the target-specific parts of kernel blocks."""

from collections.abc import Callable, Mapping, Sequence

from amdgpu_core.isa.registers import Register, RegisterFile
from amdgpu_core.support.records import Record


class RegisterPool(Record):
    """The registers that one directive, such as `.vreg`, allocates."""

    file: RegisterFile
    size: int
    """The number of registers, from index 0, that a kernel can always address."""
    max_alignment: int = 1
    """A range is aligned to its count rounded up to a power of two, or to this if it is smaller."""


class EntryRequest(Record):
    """What a kernel block needs at its first instruction."""

    names: frozenset[str]
    """The members of `KernelAbi.entry_names` that the block uses."""
    settings: Mapping[str, int]
    """The descriptor directives that the block specifies."""
    workgroup_size: tuple[int, ...]
    """The required size in each of three dimensions, or empty if the block does not specify one."""
    has_arguments: bool
    has_lds: bool


class EntryAllocator(Record):
    """The block's register allocator, for `KernelAbi.build_entry`."""

    is_numbered: Callable[[Register], bool]
    """Whether the source names any part of a register by number."""
    reserve_register: Callable[[Register, str], None]
    """Excludes a register from allocation. The string describes it in error messages."""
    allocate_register: Callable[[str, int, str], Register]
    """Takes the key of a pool, a count and a name, and returns the first free range."""


class KernelEntry(Record):
    registers: Mapping[str, Register]
    """The register that holds each of `EntryRequest.names` after `prologue`."""
    settings: Mapping[str, int]
    """The descriptor directives that enable them, including those of the request."""
    prologue: Sequence[str]
    """Lines of assembly."""


class KernelUsage(Record):
    """The resources that a kernel block uses. Sizes are in bytes."""

    register_counts: Mapping[str, int]
    """By file name: the highest index plus 1."""
    lds_size: int
    kernarg_size: int


class KernelProperties(Record):
    settings: Mapping[str, int]
    """All directives of the kernel's `.amdhsa_kernel` block."""
    metadata: Mapping[str, int]
    """The kernel's metadata keys that depend on the target, such as register counts."""


class KernelAbi:
    """The register allocation rules, entry state and descriptor settings of kernel blocks on one target."""

    pools: Mapping[str, RegisterPool] = frozendict()
    """By directive: `.sreg`, `.vreg` or `.areg`."""
    entry_names: Sequence[str] = ()
    """The names of the entry registers."""
    branch_pool = ""
    """The key of the pool that provides the scratch registers of long branches."""
    max_workgroup_size = 0
    load_flags: Sequence[str] = ()
    """The modifiers that an argument load accepts instead of its offset, which therefore cannot name an argument."""
    end_padding: Sequence[str] = ()
    """The lines of assembly that follow the last instruction of a section."""

    def build_entry(self, request: EntryRequest, allocator: EntryAllocator) -> KernelEntry:
        """Reserve the registers that the hardware initializes, and bind `request.names`.

        If a setting contradicts the request, raise Rejected with the directive as its `subject`.
        """
        raise NotImplementedError

    def derive_properties(self, entry: KernelEntry, usage: KernelUsage) -> KernelProperties:
        """Complete `entry.settings`. If one is too small for `usage`, raise Rejected with it as the `subject`."""
        raise NotImplementedError
