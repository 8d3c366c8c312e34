"""The interface through which a plugin encodes, decodes and checks kernel descriptors."""

from collections.abc import Collection, Iterable, Mapping

from amdgpu_core.support.records import CLASS_DOC, Record

DESCRIPTOR_SIZE, KERNEL_CODE_SIZE = 64, 256
ENTRY_ALIGNMENT = 256
ENTRY_FIELD_OFFSET = 16
"""The byte offset of the descriptor's entry field: the 64-bit distance to the kernel's first instruction."""


class Resources(Record):
    """The resources that the hardware allocates for a kernel descriptor. Memory sizes are in bytes."""

    wave_size: int
    lds_size: int
    scratch_size: int
    kernarg_size: int
    vgprs: int
    """Allocated to each work-item, including any accumulation registers in the same file."""
    sgprs: int
    """Allocated to each wave, including those that hold special registers."""
    user_sgprs: int
    accum_offset: int = 0
    """The index in `vgprs` of the first accumulation register, or 0 if those have their own file."""
    shared_vgprs: int = 0
    """Allocated in addition to `vgprs`, and shared by the halves of a wave."""
    cu_mode: bool = False
    """Whether a work-group is confined to one compute unit of a work-group processor."""
    splits_workgroups: bool = False
    """Whether the waves of a work-group may run on different compute units."""
    enables_scratch: bool = False
    has_dynamic_stack: bool = False
    """Whether the runtime adds a call stack to `scratch_size`."""


class EntryState(Record):
    """The registers that hold a value when a kernel starts."""

    register_counts: Mapping[str, int]
    """By file name: the number of initialized registers, from index 0. A file that is absent is always valid."""
    kernarg_pointer: tuple[str, int] | None
    """The file name and index of the first register that holds the address of the kernel's arguments."""
    workitem_id: tuple[str, int] | None = None
    """The same for the register that holds the work-item's ID in the first dimension, and nothing else."""


class KernelFault(Record):
    """An inconsistency between a kernel's descriptor and its code or its target."""

    code: str
    """The diagnostic code, without the prefix `kernel-`."""
    is_error: bool
    message: str
    subject: str
    """Locates the diagnostic: the name of a setting, or of the register file whose highest register is the cause."""
    hint: str = ""


class DescriptorLayout:
    """Converts between the directives of an `.amdhsa_kernel` block and the kernel descriptor of one target."""

    __docstring__, __doc__ = __doc__, CLASS_DOC

    directives: Collection[str] = ()
    """The names of the directives that the block accepts."""
    lds_size = 0
    """The maximum LDS size of a work-group, in bytes."""
    max_wave_scratch_size = 0
    """The maximum scratch size of a wave, in bytes; 0 if it is unknown."""
    end_padding = 0
    """The number of bytes that the instruction prefetcher may read past the last instruction."""

    def encode(self, settings: Mapping[str, int], code_object_version: int) -> bytes:
        """Return the descriptor for `settings`, which maps directives such as `.amdhsa_next_free_vgpr` to values.

        Leave the entry offset 0. For an invalid setting, raise Rejected with the directive as its `subject`.
        """
        raise NotImplementedError

    def decode(self, descriptor: bytes, code_object_version: int) -> dict[str, int]:
        """Return settings that encode to `descriptor`, ignoring the entry offset. Raise Rejected if none do."""
        raise NotImplementedError

    def format_value(self, name: str, value: int) -> str:
        """Return the source text for `value`, the decoded value of the setting `name`."""
        return str(value)

    def resources(self, descriptor: bytes) -> Resources:
        """Return the resources that `descriptor` requests."""
        raise NotImplementedError

    def get_preload_entry(self, descriptor: bytes) -> int:
        """Return the bytes of the kernel's code that firmware skips if it preloads the arguments, or else 0."""
        return 0

    def get_entry_state(self, descriptor: bytes) -> EntryState | None:
        """Return the registers that `descriptor` initializes, or None to skip the checks that need them."""
        return None

    def get_usable_counts(self, resources: Resources, used_counts: Mapping[str, int]) -> dict[str, int]:
        """Map each register file to the number of registers that are usable. `used_counts` is as in `faults`."""
        return {}

    def occupancy(self, resources: Resources, workgroup_size: int) -> dict[str, int]:
        """Map each limiting resource to the waves per SIMD that it permits. `workgroup_size` is 0 if it is unknown."""
        return {}

    def get_max_workgroup_size(self, resources: Resources) -> int | None:
        """Return the maximum number of work-items in a work-group with `resources`, or None if it is unknown."""
        return None

    def faults(
        self, resources: Resources, settings: Mapping[str, int], used_counts: Mapping[str, int]
    ) -> Iterable[KernelFault]:
        """Check a descriptor's `resources` and `settings` against the kernel's code and the target.

        `used_counts` maps the name of a register file to the highest register index in the code, plus 1. A count of 0
        means that the metadata also declares the file unused.
        """
        return ()

    def kernel_code(self) -> KernelCodeLayout:
        """Return the target's layout for code object version 2."""
        raise NotImplementedError


class KernelCodeLayout(DescriptorLayout):
    """The header that `.amd_kernel_code_t` emits before a kernel's code. Each setting has the name of a field."""

    def noted_version(self, version: tuple[int, int, int]) -> tuple[int, int, int]:
        """Convert the processor version `version` to the version in the ISA note of code object version 2."""
        raise NotImplementedError

    def match_isa_version(self, version: tuple[int, int, int]) -> Mapping[str, bool] | None:
        """Return the switch settings that an ISA note's `version` implies, or None unless it identifies this target."""
        return None
