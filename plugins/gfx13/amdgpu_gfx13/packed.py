"""The encodings of the VOP3P, VOPD, VINTERP and VDSDIR tables. Each group is loaded when a source first uses it."""

from amdgpu_core.plugin import Aliases, Deferred, Instructions, PairTable, Table
lazy from amdgpu_common.encodings.vinterp import create_vinterp_variant
lazy from amdgpu_common.encodings.vop3p import create_vop3p_variants
lazy from amdgpu_common.encodings.vopd import VOPD_Y_OPCODE_WIDTH
lazy from amdgpu_common.encodings.vopd3 import VOPD3_Y_OPCODE_WIDTH

from .valu import VALU, VOP3P_FORMAT
lazy from .opcodes import vdsdir, vinterp, vop3p, vopd
lazy from .vdsdir import VDSDIR_VARIANT
lazy from .vopd import FOLDING_VOPD_VARIANT, VOPD3_VARIANT, VOPD_VARIANT


def _load_vop3p() -> list[Instructions]:
    return [Table(create_vop3p_variants(VALU, VOP3P_FORMAT, has_dpp=True), vop3p.VOP3P), Aliases(vop3p.ALIASES)]


def _load_vopd() -> list[Instructions]:
    """Return the tables in LLVM's order of preference."""
    return [
        PairTable([VOPD_VARIANT], vopd.VOPD_X, vopd.VOPD_Y, VOPD_Y_OPCODE_WIDTH),
        PairTable([VOPD3_VARIANT], vopd.VOPD3_X, vopd.VOPD3_Y, VOPD3_Y_OPCODE_WIDTH),
        PairTable([FOLDING_VOPD_VARIANT], vopd.VOPD_X, vopd.VOPD_Y, VOPD_Y_OPCODE_WIDTH),
    ]


def _load_interpolation() -> list[Instructions]:
    return [
        Table(create_vinterp_variant(VALU), vinterp.VINTERP),
        Table(VDSDIR_VARIANT, vdsdir.VDSDIR),
        Aliases(vinterp.ALIASES | vdsdir.ALIASES),
    ]


INSTRUCTIONS: tuple[Instructions, ...] = (
    Deferred(_load_vop3p, ("v_pk_", "v_dot", "v_fma_mix")),
    Deferred(_load_vopd, ("v_dual_",)),
    Deferred(_load_interpolation, ("v_interp_", "ds_param_", "ds_direct_", "lds_")),
)
