"""The vector ALU's features and its VOP3 and VOP3P formats."""

from functools import cache

from amdgpu_common.encodings.valu import Valu, ValuFeatures, create_vop3_format, create_vop3p_format
from amdgpu_core.plugin import Target, bit, bits

from .dpp import GFX8_DPP, GFX90A_DPP
from .processors import GFX9, GFX90A
from .registers import registers
from .sdwa import GFX8_SDWA, GFX9_SDWA

VOP3_FORMAT = create_vop3_format({bits(31, 26): 0b110100}, opcode=bits(25, 16), clamp=bit(15))
VOP3P_FORMAT = create_vop3p_format({bits(31, 23): 0b110100111}, opcode=bits(22, 16))


@cache
def get_valu_features(target: Target) -> ValuFeatures:
    return ValuFeatures(
        registers(target),
        has_op_sel=target.has(GFX9),
        dpp=GFX90A_DPP if target.has(GFX90A) else GFX8_DPP,
        sdwa=GFX9_SDWA if target.has(GFX9) else GFX8_SDWA,
    )


VALU = Valu(get_valu_features, VOP3_FORMAT)
