"""The DS encoding: instructions on the local and global data shares."""

from collections.abc import Iterable

from amdgpu_common.encodings.memory import MemoryContext, MemoryEncoding
from amdgpu_common.operands.modifiers import ClearedFlag
from amdgpu_common.profiles.ds import DsProfile
from amdgpu_common.registers import VectorRegisters
from amdgpu_core.plugin import (
    Access,
    Argument,
    Encoding,
    Feature,
    Field,
    Format,
    Integer,
    Operand,
    Option,
    Rejected,
    Shape,
    Target,
    bits,
)
lazy from amdgpu_common.operands.swizzle import Swizzle


def create_ds_format(name: str, *, opcode: Field, **flags: Field) -> Format:
    """Return a DS format. `flags` has the optional fields, `gds` and `acc`."""
    registers = {"addr": bits(39, 32), "data0": bits(47, 40), "data1": bits(55, 48), "vdst": bits(63, 56)}
    return Format(name, 8, {bits(31, 26): 0b110110}, offset=bits(15, 0), opcode=opcode, **flags, **registers)


class GwsData(VectorRegisters):
    """The data of a global wave sync: one register with the alignment of a pair."""

    def encode(self, argument: Argument) -> Encoding:
        encoding = super().encode(argument)
        if self.registers.even_vectors and self.field.extract(encoding.bits) % 2:
            raise Rejected(f"{argument} is not aligned", "on this target a wave sync takes an even register")
        return encoding

    def decode(self, instruction: int, literal: int) -> Argument | None:
        register = super().decode(instruction, literal)
        self.encode(register or 0)
        return register


class DsEncoding(MemoryEncoding[DsProfile]):
    """With `m0_limits_address`, every LDS access reads M0. `has_rotate` enables the ROTATE and FFT swizzle modes.

    Without `has_gds` there is no global data share, and only a global wave sync sets the `gds` bit.
    """

    def __init__(
        self,
        layout: Format,
        context: MemoryContext,
        requires: Feature | None = None,
        *,
        m0_limits_address: bool = False,
        has_rotate: bool = True,
        has_gds: bool = True,
    ) -> None:
        super().__init__(layout, context, requires)
        self.m0_limits_address, self.has_rotate, self.has_gds = m0_limits_address, has_rotate, has_gds

    def create_shapes(self, profile: DsProfile, target: Target) -> Iterable[Shape]:
        operands = []
        if profile.result_width:
            access = Access.UPDATE if profile.is_partial_write else Access.WRITE
            operands.append(
                self.create_data(target, "vdst", profile.result_width, access, is_aligned=profile.is_aligned)
            )
        if profile.address_access:
            operands.append(self.create_address(target, "addr", 1, profile.address_access))
        if profile.is_gws and profile.data_widths:
            accumulator = self.format.fields.get("acc")
            operands.append(GwsData(self.get_registers(target), "data0", self.format.addr, accumulator=accumulator))
        else:
            operands += [
                self.create_data(target, f"data{index}", width) for index, width in enumerate(profile.data_widths)
            ]
        reads = profile.reads
        accesses_memory = profile.gds != "never" and not profile.is_swizzle
        if self.m0_limits_address and accesses_memory and "m0" not in reads:
            reads = (*reads, "m0")
        return [Shape(operands, [*self._create_offsets(profile), *self._create_gds_flag(profile)], reads=reads)]

    def _create_offsets(self, profile: DsProfile) -> list[Operand]:
        field = self.format.offset
        if profile.is_swizzle:
            return [Option(Swizzle(field, self.has_rotate))]
        if profile.offset_count == 2:
            hint = "it counts elements, not bytes"
            return [Option(Integer("offset0", field[:8], hint=hint)), Option(Integer("offset1", field[8:], hint=hint))]
        return [Option(Integer("offset", field, hint="add the rest to the address"))] * profile.offset_count

    def _create_gds_flag(self, profile: DsProfile) -> list[Operand]:
        if profile.gds == "always":
            return [self.create_required_flag("gds")]
        if profile.gds == "never":
            return []
        return (
            self.create_flags("gds") if self.has_gds else [ClearedFlag("gds", "this target has no global data share")]
        )
