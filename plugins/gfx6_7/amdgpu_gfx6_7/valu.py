"""The vector ALU's features and its VOP3 format."""

from functools import cache

from amdgpu_common.encodings.valu import Valu, ValuFeatures, create_vop3_format
from amdgpu_core.plugin import Target, bit, bits

from .registers import registers

VOP3_FORMAT = create_vop3_format({bits(31, 26): 0b110100}, opcode=bits(25, 17), clamp=bit(11))


@cache
def get_valu_features(target: Target) -> ValuFeatures:
    return ValuFeatures(registers(target), has_op_sel=False, has_16_bit_inline_constants=False)


VALU = Valu(get_valu_features, VOP3_FORMAT)
