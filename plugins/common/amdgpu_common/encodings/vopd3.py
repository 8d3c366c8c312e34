"""VOPD3: a dual instruction with three sources and `neg`, but no literal.

LLVM matches a line against `create_unfolded_shapes`, `create_vopd3_shapes` and `create_folded_shapes`, in this order.
"""

from collections.abc import Iterator

from amdgpu_common.constants import B32, INLINE_INTEGERS
from amdgpu_common.encodings.valu import ValuFeatures
from amdgpu_common.encodings.vopd import VopdProfiles, VopdRules, create_vopd_shapes, join_components
from amdgpu_common.operands.vop import TruthTable
from amdgpu_common.operands.vopd import BankedOperand, VgprPort, VopdSource, get_vgprs
from amdgpu_common.profiles.vopd import DOT2ACC_BF16, VopdProfile
from amdgpu_common.registers import RegisterSet, VectorRegisters
from amdgpu_common.sources import REGISTER_OR_INLINE, OperandKinds, Source
from amdgpu_core.plugin import (
    Access,
    Argument,
    Encoding,
    Format,
    Modified,
    Operand,
    Option,
    Rejected,
    Rule,
    Shape,
    bits,
)

_WRITE_PORT = VgprPort(first_flag=12, bank_count=32)
"""Writes have no banks. These flags only let DistinctDestinationsRule skip most lines."""

VOPD3_FORMAT = Format(
    "VOPD3",
    12,
    {bits(31, 24): 0xCF},
    src0X=bits(8, 0),
    opcode=bits(23, 12),
    src0Y=bits(40, 32),
    negX=bits(43, 41),
    negY=bits(46, 44),
    vsrc1X=bits(55, 48),
    vsrc2X=bits(63, 56),
    vdstX=bits(71, 64),
    vsrc1Y=bits(79, 72),
    vsrc2Y=bits(87, 80),
    vdstY=bits(95, 88),
)
VOPD3_Y_OPCODE_WIDTH = 6


class DistinctDestinationsRule(Rule):
    watches = ("vdstX", "vdstY")
    on_clash = _WRITE_PORT.flag_mask

    def check(self, bits: int, *arguments: Argument | None) -> None:
        x, y = map(get_vgprs, arguments)
        if x and y and x.first < y.first + y.width and y.first < x.first + x.width:
            raise Rejected(f"both components of the dual instruction write {y}", subject="vdstY")


class Vopd3DotSource(VopdSource):
    """LLVM does not recognize an inline float by its 16-bit pattern here. Such a line matches VOPD, with a literal."""

    spans = True

    def encode(self, argument: Argument) -> Encoding:
        value = argument.value if isinstance(argument, Modified) else argument
        is_16_bit_pattern = isinstance(value, int) and abs(value) < 1 << 16 and value not in INLINE_INTEGERS.values()
        if self.accepts_inline and is_16_bit_pattern:
            raise Rejected(f"{self.name} cannot be a literal in this encoding", "write an inline constant as a float")
        return super().encode(argument)


def _create_vopd3_operands(registers: RegisterSet, profile: VopdProfile, component: str) -> list[Operand]:
    fields, number_type = VOPD3_FORMAT.fields, profile.number_type
    access = Access.UPDATE if profile.reads_dst else Access.WRITE
    vdst = VectorRegisters(registers, f"vdst{component}", fields[f"vdst{component}"], number_type.width, access)
    operands: list[Operand] = [BankedOperand(vdst, _WRITE_PORT)]
    source_class = Vopd3DotSource if profile.is_dot_product else VopdSource
    for index, source_name in enumerate(profile.source_names):
        name, kinds = source_name + component, OperandKinds.VGPR if index else REGISTER_OR_INLINE
        neg_bit = fields[f"neg{component}"][index] if number_type.is_float else None
        operands.append(source_class(registers, name, fields[name], number_type, kinds, neg=neg_bit))
    if profile.reads_lane_mask:
        operands.append(Source(registers, f"vsrc2{component}", fields[f"vsrc2{component}"], B32, OperandKinds.SGPR))
    return operands


def create_vopd3_shapes(features: ValuFeatures, rules: VopdRules, profiles: VopdProfiles) -> Iterator[Shape]:
    x_profile, y_profile = profiles
    x_operands = _create_vopd3_operands(features.registers, x_profile, "X")
    y_operands = _create_vopd3_operands(features.registers, y_profile, "Y")
    # LLVM applies no consistent bank rule to the bf16 dot product.
    rules = rules._replace(is_lossy=DOT2ACC_BF16 in profiles)
    shape = join_components(features, rules, profiles, x_operands, y_operands)
    modifiers = [Option(TruthTable("bitop3", VOPD3_FORMAT.vsrc2Y))] if y_profile.has_truth_table else []
    yield shape._replace(modifiers=modifiers, rules=(DistinctDestinationsRule(), *shape.rules))


def create_unfolded_shapes(features: ValuFeatures, rules: VopdRules, profiles: VopdProfiles) -> Iterator[Shape]:
    """Yield the VOPD shapes that precede VOPD3. They fold `neg` and `abs` into a constant only if X is a move."""
    return create_vopd_shapes(features, rules, profiles, folds_sign=profiles[0].is_move)


def create_folded_shapes(features: ValuFeatures, rules: VopdRules, profiles: VopdProfiles) -> Iterator[Shape]:
    """Yield the VOPD shapes that fold `neg` and `abs` into constants. They follow VOPD3, which has bits for `neg`."""
    x_profile = profiles[0]
    if not x_profile.is_move and "imm" not in x_profile.source_names:
        for shape in create_vopd_shapes(features, rules, profiles, folds_sign=True):
            yield shape._replace(decodes=False)
