"""The encodings of the VOP3P, VOPD, VINTERP and LDSDIR tables. Each group is loaded when a source first uses it."""

from amdgpu_core.plugin import Aliases, Deferred, Instructions, PairTable, Table
lazy from amdgpu_common.encodings.vinterp import create_vinterp_variant
lazy from amdgpu_common.encodings.vop3p import create_vop3p_variants
lazy from amdgpu_common.encodings.vopd import VOPD_Y_OPCODE_WIDTH

from .processors import GFX11_7
from .valu import VALU, VOP3P_FORMAT
lazy from .ldsdir import LDSDIR_VARIANT
lazy from .opcodes.ldsdir import LDSDIR
lazy from .opcodes.vinterp import VINTERP, VINTERP_ALIASES
lazy from .opcodes.vop3p import VOP3P, VOP3P_GFX11_7_ALIASES
lazy from .opcodes.vop3p_wmma import VOP3P_WMMA
lazy from .opcodes.vopd import VOPD_X, VOPD_Y
lazy from .vopd import VOPD_VARIANT
lazy from .wmma import WMMA_VARIANT


def _load_vop3p() -> list[Instructions]:
    return [
        Table(create_vop3p_variants(VALU, VOP3P_FORMAT, has_dpp=True), VOP3P),
        Aliases(VOP3P_GFX11_7_ALIASES, GFX11_7),
    ]


def _load_wmma() -> list[Instructions]:
    return [Table(WMMA_VARIANT, VOP3P_WMMA)]


def _load_vopd() -> list[Instructions]:
    return [PairTable([VOPD_VARIANT], VOPD_X, VOPD_Y, VOPD_Y_OPCODE_WIDTH)]


def _load_interpolation() -> list[Instructions]:
    return [Table(create_vinterp_variant(VALU), VINTERP), Aliases(VINTERP_ALIASES), Table(LDSDIR_VARIANT, LDSDIR)]


INSTRUCTIONS: tuple[Instructions, ...] = (
    Deferred(_load_vop3p, ("v_pk_", "v_dot", "v_fma_mix")),
    Deferred(_load_wmma, ("v_wmma_", "v_swmmac_")),
    Deferred(_load_vopd, ("v_dual_",)),
    Deferred(_load_interpolation, ("v_interp_", "lds_")),
)
