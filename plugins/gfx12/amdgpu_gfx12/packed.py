"""The encodings of the VOP3P, VOPD, VINTERP and VDSDIR tables. Each group is loaded when a source first uses it."""

from amdgpu_core.plugin import Aliases, Deferred, Instructions, PairTable, Table
lazy from amdgpu_common.encodings.vinterp import create_vinterp_variant
lazy from amdgpu_common.encodings.vop3p import create_vop3p_variants
lazy from amdgpu_common.encodings.vopd import VOPD_Y_OPCODE_WIDTH
lazy from amdgpu_common.encodings.vopd3 import VOPD3_Y_OPCODE_WIDTH

from .processors import GFX1250
from .valu import VALU, VOP3P_FORMAT
lazy from .opcodes.vdsdir import VDSDIR, VDSDIR_ALIASES
lazy from .opcodes.vinterp import VINTERP, VINTERP_ALIASES
lazy from .opcodes.vop3p import VOP3P, VOP3P_ALIASES, VOP3P_GFX1250_ALIASES
lazy from .opcodes.vop3p_wmma import VOP3P_LOAD_SCALE, VOP3P_WMMA, VOP3PX2
lazy from .opcodes.vopd import VOPD3_PREFERRED_X, VOPD3_X, VOPD3_Y, VOPD_X, VOPD_Y
lazy from .vdsdir import VDSDIR_VARIANT
lazy from .vopd import FOLDING_VOPD_VARIANT, VOPD3_VARIANT, VOPD_VARIANT
lazy from .wmma import LOAD_SCALE_VARIANT, SCALED_WMMA_VARIANT, WMMA_VARIANT


def _load_vop3p() -> list[Instructions]:
    return [
        Table(create_vop3p_variants(VALU, VOP3P_FORMAT, has_dpp=True), VOP3P),
        Aliases(VOP3P_ALIASES),
        Aliases(VOP3P_GFX1250_ALIASES, GFX1250),
    ]


def _load_wmma() -> list[Instructions]:
    return [
        Table(WMMA_VARIANT, VOP3P_WMMA),
        Table(SCALED_WMMA_VARIANT, VOP3PX2),
        Table(LOAD_SCALE_VARIANT, VOP3P_LOAD_SCALE),
    ]


def _load_vopd() -> list[Instructions]:
    """Return the tables in LLVM's order of preference."""
    return [
        PairTable([VOPD3_VARIANT], VOPD3_PREFERRED_X, VOPD3_Y, VOPD3_Y_OPCODE_WIDTH),
        PairTable([VOPD_VARIANT], VOPD_X, VOPD_Y, VOPD_Y_OPCODE_WIDTH),
        PairTable([VOPD3_VARIANT], VOPD3_X, VOPD3_Y, VOPD3_Y_OPCODE_WIDTH),
        PairTable([FOLDING_VOPD_VARIANT], VOPD_X, VOPD_Y, VOPD_Y_OPCODE_WIDTH),
    ]


def _load_interpolation() -> list[Instructions]:
    return [
        Table(create_vinterp_variant(VALU), VINTERP),
        Table(VDSDIR_VARIANT, VDSDIR),
        Aliases(VINTERP_ALIASES | VDSDIR_ALIASES),
    ]


INSTRUCTIONS: tuple[Instructions, ...] = (
    Deferred(_load_vop3p, ("v_pk_", "v_dot", "v_fma_mix")),
    Deferred(_load_wmma, ("v_wmma_", "v_swmmac_")),
    Deferred(_load_vopd, ("v_dual_",)),
    Deferred(_load_interpolation, ("v_interp_", "ds_param_", "ds_direct_", "lds_")),
)
