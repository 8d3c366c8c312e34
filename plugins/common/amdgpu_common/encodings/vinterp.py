"""VINTERP: interpolation from parameters that an LDSDIR instruction has loaded into VGPRs."""

from collections.abc import Iterator

from amdgpu_common.constants import F32
from amdgpu_common.encodings.valu import OPTIONAL_E64, SOURCE_NAMES, Valu, ValuFeatures, get_state_reads
from amdgpu_common.operands.vop import OP_SEL_DST, OpSel, True16Operand
from amdgpu_common.profiles.interpolation import VinterpProfile
from amdgpu_common.sources import OperandKinds, Source
from amdgpu_core.plugin import Access, Flag, Format, Integer, Operand, Option, Shape, Variant, bit, bits

VINTERP_FORMAT = Format(
    "VINTERP",
    8,
    {bits(31, 24): 0xCD},
    vdst=bits(7, 0),
    wait_exp=bits(10, 8),
    op_sel=bits(14, 11),
    clamp=bit(15),
    opcode=bits(22, 16),
    src0=bits(40, 32),
    src1=bits(49, 41),
    src2=bits(58, 50),
    neg=bits(63, 61),
)


def _create_shapes(features: ValuFeatures, profile: VinterpProfile, layout: Format) -> Iterator[Shape]:
    def create_operand(name: str, bit_index: int, uses_halves: bool) -> Operand:
        is_half, is_destination = name in profile.half_operands, name == "vdst"
        return (True16Operand if is_half else Source)(
            features.registers,
            name,
            layout.fields[name],
            F32,
            OperandKinds.VGPR,
            neg=None if is_destination else layout.neg[bit_index],
            high=layout.op_sel[bit_index] if is_half else None,
            halves=is_half and uses_halves,
            lost=("abs",),
            access=(Access.UPDATE if is_half else Access.WRITE) if is_destination else Access.READ,
        )

    modifiers = (
        Flag("clamp", layout.clamp),
        *([OpSel((0, 1, 2, 3))] if profile.half_operands else []),
        Option(Integer("wait_exp", layout.wait_exp), always_shown=True),
    )
    for uses_halves in features.true16_syntaxes if features.true16_syntaxes and profile.half_operands else (False,):
        sources = [create_operand(name, index, uses_halves) for index, name in enumerate(SOURCE_NAMES)]
        yield Shape((create_operand("vdst", OP_SEL_DST, uses_halves), *sources), modifiers, reads=get_state_reads(F32))


def create_vinterp_variant(valu: Valu) -> Variant[VinterpProfile]:
    return valu.create_variant(VINTERP_FORMAT, _create_shapes, OPTIONAL_E64)
