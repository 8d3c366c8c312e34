"""Scalar instructions with a 16-bit constant."""

from amdgpu_common.profiles import salu

from .. import hwreg

SOPK = (
    (0x00, "s_movk_i32", salu.MOVE_K),
    (0x01, "s_version", salu.VERSION),
    (0x02, "s_cmovk_i32", salu.CMOV_K),
    (0x0F, "s_addk_co_i32", salu.UPDATE_K_SCC),
    (0x10, "s_mulk_i32", salu.UPDATE_K),
    (0x12, "s_getreg_b32", hwreg.GETREG),
    (0x13, "s_setreg_b32", hwreg.SETREG),
    (0x15, "s_setreg_imm32_b32", hwreg.SETREG_IMM32),
    (0x16, "s_call_i64", salu.CALL),
)

# The mnemonics of earlier generations.
ALIASES = {
    "s_addk_i32": "s_addk_co_i32",  # 0x0F
    "s_call_b64": "s_call_i64",  # 0x16
}
