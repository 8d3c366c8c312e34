"""The buffer encodings: untyped (MUBUF) and typed (MTBUF) access through a resource descriptor."""

from collections.abc import Iterator, Mapping

from amdgpu_common.constants import B32
from amdgpu_common.encodings.memory import MemoryContext, MemoryEncoding, Off, create_rejected_lds_flag
from amdgpu_common.operands.cache_policy import MemoryOperation
from amdgpu_common.operands.modifiers import ClearedFlag
from amdgpu_common.profiles.vmem import READS_M0, VmemProfile
from amdgpu_common.registers import ScalarRegisters
from amdgpu_common.sources import OperandKinds, Source
from amdgpu_core.plugin import Access, Feature, Field, Format, Integer, Operand, Option, Shape, Target
lazy from amdgpu_common.operands.buffer_format import ElementFormat

_ADDRESS_FLAGS = ("idxen", "offen", "addr64")
_ADDRESSING_MODES = ((1, ("offen",)), (0, ()), (1, ("idxen",)), (2, ("idxen", "offen")), (2, ("addr64",)))
"""The width of vaddr for each combination of flags, the most frequent first."""
_ADDRESS_HINT = "vaddr is off without a flag, one VGPR with offen or idxen, and two VGPRs with both"

type _OperandsAndModifiers = tuple[list[Operand], list[Operand]]


class BufferEncoding(MemoryEncoding[VmemProfile]):
    """`element_format` is the format modifier of a typed buffer. `fixed` are bits that every instruction sets."""

    def __init__(
        self,
        layout: Format,
        context: MemoryContext,
        requires: Feature | None = None,
        *,
        element_format: ElementFormat | None = None,
        fixed: Mapping[Field, int] = frozendict(),
    ) -> None:
        super().__init__(layout, context, requires)
        self.format_modifiers = [element_format] if element_format else []
        self.rules = element_format.rules if element_format else ()
        self.fixed = fixed

    def create_shapes(self, profile: VmemProfile, target: Target) -> Iterator[Shape]:
        resource = [self.create_resource(target), self._create_soffset(target)]
        offset = Option(Integer("offset", self.format.offset, hint="add the rest to the scalar offset"))
        addressing_modes = list(self._create_addressing_modes(target)) if profile.has_vaddr else [([], [])]
        for data, data_modifiers in self._create_data_modes(profile, target):
            reads = profile.reads if data else READS_M0
            for address, address_flags in addressing_modes:
                modifiers = [*self.format_modifiers, *address_flags, offset, *data_modifiers]
                yield Shape([*data, *address, *resource], modifiers, self.fixed, self.rules, reads=reads)

    def create_resource(self, target: Target) -> Operand:
        """Return the operand `srsrc`. A subclass can accept other forms than a descriptor of four SGPRs."""
        return self.create_descriptor(target, "srsrc", 4)

    def _create_soffset(self, target: Target) -> Operand:
        registers, field = self.get_registers(target), self.format.soffset
        if field.width < 8:  # too narrow for the operand codes of inline constants
            return ScalarRegisters(registers, "soffset", field)
        return Source(registers, "soffset", field, B32, OperandKinds.SGPR | OperandKinds.INLINE)

    def _create_addressing_modes(self, target: Target) -> Iterator[_OperandsAndModifiers]:
        """Yield each vaddr operand with its flags."""
        for width, enabled_flags in _ADDRESSING_MODES:
            if all(map(self.has_field, enabled_flags)):
                flags = [
                    self.create_required_flag(name)
                    if name in enabled_flags
                    else ClearedFlag(name, f"{name} does not fit vaddr", _ADDRESS_HINT)
                    for name in filter(self.has_field, _ADDRESS_FLAGS)
                ]
                yield [self.create_address(target, "vaddr", width) if width else Off("vaddr", _ADDRESS_HINT)], flags

    def _create_data_modes(self, profile: VmemProfile, target: Target) -> Iterator[_OperandsAndModifiers]:
        """Yield each vdata operand, or none if the data is in LDS, with its modifiers."""
        width, access = profile.data_width, profile.data_access
        policy = self.create_cache_modifiers(profile.operation, profile.missing_flag)
        if profile.lds == "always":
            yield [], [self.create_required_flag("lds"), *policy]
            return
        has_lds = profile.lds == "optional" and self.has_field("lds")
        has_tfe = profile.operation is MemoryOperation.LOAD and self.has_field("tfe")
        rejected_flags = [create_rejected_lds_flag()] if has_lds else []
        if has_tfe:
            hint = "give vdata one more register"
            rejected_flags.append(ClearedFlag("tfe", "tfe writes a status after the data", hint))
        if profile.result_width:
            returning_policy = self.create_cache_modifiers(MemoryOperation.RETURNING_ATOMIC, profile.missing_flag)
            yield [self.create_data(target, "vdata", width, Access.UPDATE)], returning_policy
        yield [self.create_data(target, "vdata", width, access)], [*policy, *rejected_flags]
        if has_lds:
            yield [], [*policy, self.create_required_flag("lds")]
        if has_tfe:
            yield [self.create_data(target, "vdata", width + 1, access)], [*policy, self.create_required_flag("tfe")]
