"""The flat encodings: access by address to any memory (FLAT) or to one segment (GLOBAL and SCRATCH)."""

from collections.abc import Iterator

from amdgpu_common.encodings.memory import MemoryContext, MemoryEncoding, Off, create_rejected_lds_flag
from amdgpu_common.operands.cache_policy import MemoryOperation
from amdgpu_common.profiles.vmem import LOAD_TO_LDS, VmemProfile
from amdgpu_common.registers import RegisterSet, ScalarRegisters
from amdgpu_core.plugin import (
    Access,
    Argument,
    Encoding,
    Feature,
    Field,
    Format,
    Integer,
    Lossy,
    Operand,
    Option,
    Record,
    Rejected,
    Shape,
    Target,
    as_integer,
    as_register,
)

_NO_SADDR = 0x7F
"""The value of saddr that selects no register, on targets and in addressing modes that do not use `null`."""


class AddressingMode(Record):
    """Each list has one operand or none."""

    vaddr: list[Operand]
    saddr: list[Operand]
    fixed: dict[Field, int]
    is_scalable: bool = False
    """Whether vaddr is an offset, which `scale_offset` can multiply by the data size."""


class NoOffset(Operand):
    """The offset of a format that has no field for one."""

    name = "offset"

    def encode(self, argument: Argument) -> Encoding:
        if as_integer(argument, self.name):
            raise Rejected(
                "this target has no offset on flat instructions", "add it to the address", code="unsupported"
            )
        return Encoding()

    def describe(self) -> str:
        return "0"


class FlatOffset(Option):
    """`offset:N`, or `inst_offset:N` in older syntax."""

    def __init__(self, field: Field | None, signed: bool) -> None:
        if field:
            low, high = field.bounds(signed=True)
            super().__init__(Integer("offset", field, low * signed, high, hint="add the rest to the address"))
        else:
            super().__init__(NoOffset())
        self.keywords = ("offset", "inst_offset")


class GlobalBase(ScalarRegisters):
    """The saddr of a 64-bit address, where the code of `null` means `off`."""

    spans = True

    def encode(self, argument: Argument) -> Encoding:
        register = as_register(argument)
        if register and register.file is self.registers.null:
            raise Lossy("null in saddr would make vaddr a pair of VGPRs", "write the pair, without a base")
        return super().encode(argument)


class ScratchBase(ScalarRegisters):
    """The saddr of a scratch address. Some of its codes select an addressing mode instead of a register."""

    spans = True

    def __init__(self, registers: RegisterSet, layout: Format) -> None:
        super().__init__(registers, "saddr", layout.saddr)
        self.null_selects_vaddr = "sve" not in layout.fields

    def encode(self, argument: Argument) -> Encoding:
        encoding = super().encode(argument)
        code, null = self.field.extract(encoding.bits), self.registers.null
        if code == _NO_SADDR:
            raise Rejected(f"saddr cannot be {argument}")
        if self.null_selects_vaddr and null.size and code == null.code:
            raise Lossy("null in saddr would make v0 the address", "write an SGPR, or a VGPR in vaddr and off here")
        return encoding


class FlatEncoding(MemoryEncoding[VmemProfile]):
    """The address is a pair of VGPRs. With `has_saddr` it may also be a pair of SGPRs plus one VGPR."""

    reads_flat_scratch = True

    def __init__(
        self,
        layout: Format,
        context: MemoryContext,
        requires: Feature | None = None,
        *,
        signed_offset: bool = True,
        has_saddr: bool = False,
    ) -> None:
        super().__init__(layout, context, requires)
        self.signed_offset, self.has_saddr = signed_offset, has_saddr

    def create_shapes(self, profile: VmemProfile, target: Target) -> Iterator[Shape]:
        policy = self.create_cache_modifiers(profile.operation, profile.missing_flag)
        is_load = profile.operation is MemoryOperation.LOAD
        data = []
        if profile.data_width:
            name, width = "vdst" if is_load else "vdata", profile.data_width
            data = [self.create_data(target, name, width, profile.data_access, is_aligned=profile.is_aligned)]
        if not is_load:
            yield from self._combine_operands(profile, target, [], data, policy)
        elif profile.lds == "optional" and self.has_field("lds"):
            yield from self._combine_operands(profile, target, data, [], [*policy, create_rejected_lds_flag()])
            yield from self._combine_operands(LOAD_TO_LDS, target, [], [], [*policy, self.create_required_flag("lds")])
        else:
            yield from self._combine_operands(profile, target, data, [], policy)
        if profile.result_width:
            result = [self.create_data(target, "vdst", profile.result_width, Access.WRITE)]
            policy = self.create_cache_modifiers(MemoryOperation.RETURNING_ATOMIC, profile.missing_flag)
            yield from self._combine_operands(profile, target, result, data, policy)

    def _combine_operands(
        self, profile: VmemProfile, target: Target, result: list[Operand], data: list[Operand], modifiers: list[Operand]
    ) -> Iterator[Shape]:
        """Yield a shape for each addressing mode."""
        reads = profile.reads
        if self.reads_flat_scratch and self.get_registers(target).flat_scratch.size:
            reads = (*reads, "flat_scratch")
        offset = FlatOffset(self.format.fields.get("offset"), self.signed_offset)
        for vaddr, saddr, fixed, is_scalable in self.create_addressing_modes(profile, target):
            scaling = self.create_flags("scale_offset") if is_scalable else []
            yield Shape([*result, *vaddr, *data, *saddr], [offset, *scaling, *modifiers], fixed, reads=reads)

    def create_addressing_modes(self, profile: VmemProfile, target: Target) -> list[AddressingMode]:
        fixed = self.encode_no_saddr(target) if self.get_registers(target).null.size else {}
        modes = [AddressingMode(self.create_vaddr(profile, target, 2), [], fixed)]
        if self.has_saddr:
            modes.append(
                self.create_saddr_mode(profile, target, accepts_exec=profile.operation is MemoryOperation.ATOMIC)
            )
        return modes

    def encode_no_saddr(self, target: Target) -> dict[Field, int]:
        null = self.get_registers(target).null
        return {self.format.saddr: null.code if null.size else _NO_SADDR}

    def create_vaddr(self, profile: VmemProfile, target: Target, width: int) -> list[Operand]:
        return [self.create_address(target, "vaddr", width)] if profile.has_vaddr else []

    def create_saddr_mode(self, profile: VmemProfile, target: Target, *, accepts_exec: bool) -> AddressingMode:
        # LLVM rejects exec as the saddr of ordinary loads and stores, and of global atomics.
        is_ordinary = profile.data_width and profile.has_vaddr and profile.lds != "always"
        excluded_files = ("exec",) if is_ordinary and not accepts_exec else ()
        operand_class = GlobalBase if profile.has_vaddr else ScalarRegisters
        saddr = operand_class(self.get_registers(target), "saddr", self.format.saddr, 2, without=excluded_files)
        return AddressingMode(self.create_vaddr(profile, target, 1), [saddr], {}, profile.has_vaddr)


class GlobalEncoding(FlatEncoding):
    """The address is a pair of VGPRs with `off`, or a pair of SGPRs plus one VGPR."""

    reads_flat_scratch = False

    def create_addressing_modes(self, profile: VmemProfile, target: Target) -> list[AddressingMode]:
        off = Off("saddr", "with SGPRs in saddr, vaddr is one VGPR that holds an offset")
        return [
            AddressingMode(self.create_vaddr(profile, target, 2), [off], self.encode_no_saddr(target)),
            self.create_saddr_mode(profile, target, accepts_exec=False),
        ]


class ScratchEncoding(FlatEncoding):
    """The address is a VGPR or an SGPR. With an `sve` bit it may be both or neither.

    `offset_only` is the feature that permits neither without an `sve` bit. If it is given, a load to LDS may omit both
    registers on any target.
    """

    def __init__(
        self,
        layout: Format,
        context: MemoryContext,
        requires: Feature | None = None,
        *,
        offset_only: Feature | None = None,
    ) -> None:
        super().__init__(layout, context, requires)
        self.offset_only = offset_only

    def create_addressing_modes(self, profile: VmemProfile, target: Target) -> list[AddressingMode]:
        hint = "on this target a scratch address has a register in vaddr or in saddr, and off in the other"
        vaddr_off, saddr_off, no_saddr = Off("vaddr", hint), Off("saddr", hint), self.encode_no_saddr(target)
        vaddr = self.create_address(target, "vaddr")
        saddr = ScratchBase(self.get_registers(target), self.format)
        if self.has_field("sve"):
            return [
                AddressingMode([vaddr_off], [saddr_off], no_saddr),
                AddressingMode([vaddr_off], [saddr], {}),
                AddressingMode([vaddr], [saddr_off], {**no_saddr, self.format.sve: 1}, is_scalable=True),
                AddressingMode([vaddr], [saddr], {self.format.sve: 1}, is_scalable=True),
            ]
        modes = [AddressingMode([vaddr], [saddr_off], no_saddr), AddressingMode([vaddr_off], [saddr], {})]
        if self.offset_only and (target.has(self.offset_only) or profile == LOAD_TO_LDS):
            modes.append(AddressingMode([vaddr_off], [saddr_off], {self.format.saddr: _NO_SADDR}))
        return modes
