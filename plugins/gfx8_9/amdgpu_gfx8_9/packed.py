"""The encodings of the VOP3P, VOP3P-MAI and VINTRP tables. Each group is loaded when a source first uses it."""

from amdgpu_core.plugin import Aliases, Deferred, Instructions, Table, bits
lazy from amdgpu_common.encodings.vintrp import create_vintrp_e64_variant, create_vintrp_variant
lazy from amdgpu_common.encodings.vop3p import create_vop3p_variants

from .processors import GFX940
from .valu import VALU, VOP3P_FORMAT
lazy from .agpr_moves import AGPR_MOVE_VARIANT
lazy from .mfma import LOAD_SCALE_VARIANT, MFMA_VARIANT, SCALED_MFMA_VARIANT
lazy from .opcodes.vintrp import VINTRP, VOP3_INTERPOLATION
lazy from .opcodes.vop3p import VOP3P, VOP3P_AGPR_MOVES, VOP3P_ALIASES
lazy from .opcodes.vop3p_mai import VOP3P_LOAD_SCALE, VOP3P_MAI, VOP3P_MAI_GFX940_ALIASES, VOP3PX2


def _load_vop3p() -> list[Instructions]:
    return [
        Table(create_vop3p_variants(VALU, VOP3P_FORMAT), VOP3P),
        Table(AGPR_MOVE_VARIANT, VOP3P_AGPR_MOVES),
        Aliases(VOP3P_ALIASES),
    ]


def _load_mfma() -> list[Instructions]:
    return [
        Table(MFMA_VARIANT, VOP3P_MAI),
        Table(SCALED_MFMA_VARIANT, VOP3PX2),
        Table(LOAD_SCALE_VARIANT, VOP3P_LOAD_SCALE),
        Aliases(VOP3P_MAI_GFX940_ALIASES, GFX940),
    ]


def _load_vintrp() -> list[Instructions]:
    e32_variant = create_vintrp_variant(VALU, {bits(31, 26): 0b110101})
    return [
        Table([e32_variant, create_vintrp_e64_variant(VALU, opcode_base=0x270)], VINTRP),
        Table(create_vintrp_e64_variant(VALU), VOP3_INTERPOLATION),
    ]


INSTRUCTIONS: tuple[Instructions, ...] = (
    Deferred(_load_vop3p, ("v_pk_", "v_dot", "v_fma_mix", "v_mad_mix", "v_accvgpr_")),
    Deferred(_load_mfma, ("v_mfma_", "v_smfmac_")),
    Deferred(_load_vintrp, ("v_interp_",)),
)
