"""The encodings of the VOP3P and VINTRP tables. Each group is loaded when a source first uses it."""

from amdgpu_core.plugin import Deferred, Instructions, Table, bits
lazy from amdgpu_common.encodings.vintrp import create_vintrp_e64_variant, create_vintrp_variant
lazy from amdgpu_common.encodings.vop3p import create_vop3p_variants

from .valu import VALU, VOP3P_FORMAT
lazy from .opcodes.vintrp import VINTRP, VOP3_INTERPOLATION
lazy from .opcodes.vop3p import VOP3P


def _load_vop3p() -> list[Instructions]:
    return [Table(create_vop3p_variants(VALU, VOP3P_FORMAT), VOP3P)]


def _load_vintrp() -> list[Instructions]:
    e32_variant = create_vintrp_variant(VALU, {bits(31, 26): 0b110010})
    return [
        Table([e32_variant, create_vintrp_e64_variant(VALU, opcode_base=0x200)], VINTRP),
        Table(create_vintrp_e64_variant(VALU), VOP3_INTERPOLATION),
    ]


INSTRUCTIONS: tuple[Instructions, ...] = (
    Deferred(_load_vop3p, ("v_pk_", "v_dot", "v_fma_mix")),
    Deferred(_load_vintrp, ("v_interp_",)),
)
