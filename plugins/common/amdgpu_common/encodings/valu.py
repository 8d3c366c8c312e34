"""What all vector ALU encodings share: a target's features, the constant bus and the implicit operands."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from amdgpu_common.constants import NumberType
from amdgpu_common.operands.vop import get_implicit_bus_key
from amdgpu_common.processors import REAL_TRUE16
from amdgpu_common.registers import RegisterSet
from amdgpu_core.plugin import Bus, Feature, Field, Format, Record, Shape, Target, Variant, bit, bits
lazy from amdgpu_common.operands.dpp import DppFeatures
lazy from amdgpu_common.profiles.valu import SdwaRules

SOURCE_NAMES = ("src0", "src1", "src2")
OPTIONAL_E32 = ("", "_e32")
OPTIONAL_E64 = ("", "_e64")
"""The suffixes of a variant that accepts a suffix and is printed without it."""
_INLINE_ZERO = 0x80


class ValuFeatures(Record):
    """The vector ALU of one configured target."""

    registers: RegisterSet
    lane_mask_width: int = 2
    """The number of registers in a lane mask."""
    constant_bus_capacity: int = 1
    has_vop3_literals: bool = False
    has_op_sel: bool = True
    has_16_bit_inline_constants: bool = True
    """Whether a 16-bit source of VOP3 accepts inline constants."""
    has_optional_vcc: bool = False
    """Whether the source text may omit `vcc` in DPP and SDWA. It may always do so in the plain 32-bit encodings."""
    true16_syntaxes: tuple[bool, ...] = ()
    """If VGPRs have halves: for each syntax of 16-bit operands, whether it uses `.l` and `.h`. The first is printed."""
    dpp: DppFeatures | None = None
    sdwa: SdwaRules | None = None
    fills_unused_sources: bool = False
    """Whether an unused source field holds inline 0. Otherwise it selects s0, which can cause a false stall."""


def select_true16_syntaxes(target: Target, *, prints_halves: bool) -> tuple[bool, bool]:
    """Return `ValuFeatures.true16_syntaxes`. `prints_halves` applies unless the user has set REAL_TRUE16."""
    uses_halves = dict(target.settings).get(REAL_TRUE16.name, prints_halves)
    return uses_halves, not uses_halves


class Valu(Record):
    """The vector ALU of one generation."""

    get_features: Callable[[Target], ValuFeatures]
    vop3_format: Format

    def create_variant[Profile](
        self,
        layout: Format,
        create_shapes: Callable[[ValuFeatures, Profile, Format], Iterable[Shape]],
        suffixes: Sequence[str] = ("",),
        *,
        opcode_base: int = 0,
        requires: Feature | None = None,
    ) -> Variant[Profile]:
        """Return a variant whose shapes depend on the target only through its ValuFeatures."""

        def create_target_shapes(profile: Profile, target: Target) -> Iterable[Shape]:
            return create_shapes(self.get_features(target), profile, layout)

        return Variant(layout, create_target_shapes, suffixes, opcode_base=opcode_base, requires=requires)


def create_vop3_format(identity: Mapping[Field, int], *, opcode: Field, clamp: Field) -> Format:
    sources = {"src0": bits(40, 32), "src1": bits(49, 41), "src2": bits(58, 50)}
    return Format("VOP3", 8, identity, vdst=bits(7, 0), opcode=opcode, clamp=clamp, **sources)


def create_vop3p_format(identity: Mapping[Field, int], *, opcode: Field) -> Format:
    """Return a VOP3P format. Its fields `op_sel`, `op_sel_hi`, `neg_lo` and `neg_hi` have one bit for each source."""
    return Format(
        "VOP3P",
        8,
        identity,
        vdst=bits(7, 0),
        neg_hi=bits(10, 8),
        op_sel=bits(13, 11),
        op_sel_hi=bit(14) + bits(60, 59),
        clamp=bit(15),
        opcode=opcode,
        src0=bits(40, 32),
        src1=bits(49, 41),
        src2=bits(58, 50),
        neg_lo=bits(63, 61),
    )


def get_unused_source_values(features: ValuFeatures, layout: Format, source_count: int) -> dict[Field, int]:
    """Return the `Shape.fixed` entries for the source fields of a VOP3 or VOP3P `layout` after `source_count`."""
    if not features.fills_unused_sources:
        return {}
    return {layout.fields[name]: _INLINE_ZERO for name in SOURCE_NAMES[source_count:]}


@cache
def get_constant_bus(features: ValuFeatures, bus_reads: tuple[str, ...] = (), capacity: int = 0) -> Bus:
    """Return the bus of an instruction with the implicit operands `bus_reads`. `capacity` overrides the target's."""
    files = {"vcc": features.registers.vcc, "m0": features.registers.m0}
    implicit_keys = tuple(get_implicit_bus_key(files[name]) for name in bus_reads)
    capacity = capacity or features.constant_bus_capacity
    hint = f"this instruction can read {('one SGPR or literal', 'two SGPRs or literals')[capacity - 1]}"
    if bus_reads:
        hint += f", and {bus_reads[0]} counts as one"
    return Bus("constant bus", capacity, f"{hint}; copy a value to a VGPR first", implicit_keys)


def get_state_reads(*number_types: NumberType) -> tuple[str, ...]:
    """Return the implicit reads of a per-lane operation on `number_types`: EXEC and, for floats, MODE.

    In `Shape.reads` they must follow the implicit operands that use the constant bus.
    """
    return ("exec", "mode") if any(number_type.holds_float for number_type in number_types) else ("exec",)
