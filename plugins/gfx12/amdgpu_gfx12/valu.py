"""The vector ALU's features and its VOP3 and VOP3P formats."""

from functools import cache

from amdgpu_common.encodings.valu import (
    Valu,
    ValuFeatures,
    create_vop3_format,
    create_vop3p_format,
    select_true16_syntaxes,
)
from amdgpu_core.plugin import LLVM24, Target, bit, bits

from .dpp import GFX12_DPP, GFX1251_DPP
from .processors import GFX1251
from .registers import registers

VOP3_FORMAT = create_vop3_format({bits(31, 26): 0b110101}, opcode=bits(25, 16), clamp=bit(15))
VOP3P_FORMAT = create_vop3p_format({bits(31, 24): 0xCC}, opcode=bits(23, 16))


@cache
def get_valu_features(target: Target) -> ValuFeatures:
    return ValuFeatures(
        registers(target),
        lane_mask_width=target.wave_size // 32,
        constant_bus_capacity=2,
        has_vop3_literals=True,
        has_optional_vcc=True,
        fills_unused_sources=target.has(LLVM24),
        true16_syntaxes=select_true16_syntaxes(target, prints_halves=target.has(LLVM24)),
        dpp=GFX1251_DPP if target.has(GFX1251) else GFX12_DPP,
    )


VALU = Valu(get_valu_features, VOP3_FORMAT)
