"""Program control instructions."""

from amdgpu_common.profiles import salu

from .. import sendmsg, waitcnt

_NOP = salu.create_nop_profile(count_bits=4)

SOPP = (
    (0x00, "s_nop", _NOP),
    (0x01, "s_endpgm", salu.OPTIONAL_IMMEDIATE),
    (0x02, "s_branch", salu.BRANCH),
    (0x03, "s_wakeup", salu.NO_OPERANDS),
    (0x04, "s_cbranch_scc0", salu.BRANCH_ON_SCC),
    (0x05, "s_cbranch_scc1", salu.BRANCH_ON_SCC),
    (0x06, "s_cbranch_vccz", salu.BRANCH_ON_VCC),
    (0x07, "s_cbranch_vccnz", salu.BRANCH_ON_VCC),
    (0x08, "s_cbranch_execz", salu.BRANCH_ON_EXEC),
    (0x09, "s_cbranch_execnz", salu.BRANCH_ON_EXEC),
    (0x0A, "s_barrier", salu.NO_OPERANDS),
    (0x0B, "s_setkill", salu.IMMEDIATE),
    (0x0C, "s_waitcnt", waitcnt.WAITCNT),
    (0x0D, "s_sethalt", salu.IMMEDIATE),
    (0x0E, "s_sleep", salu.IMMEDIATE),
    (0x0F, "s_setprio", salu.IMMEDIATE),
    (0x10, "s_sendmsg", sendmsg.SENDMSG),
    (0x11, "s_sendmsghalt", sendmsg.SENDMSG),
    (0x12, "s_trap", salu.IMMEDIATE),
    (0x13, "s_icache_inv", salu.NO_OPERANDS),
    (0x14, "s_incperflevel", salu.IMMEDIATE),
    (0x15, "s_decperflevel", salu.IMMEDIATE),
    (0x16, "s_ttracedata", salu.IMPLICIT_M0),
    (0x17, "s_cbranch_cdbgsys", salu.BRANCH),
    (0x18, "s_cbranch_cdbguser", salu.BRANCH),
    (0x19, "s_cbranch_cdbgsys_or_user", salu.BRANCH),
    (0x1A, "s_cbranch_cdbgsys_and_user", salu.BRANCH),
    (0x1B, "s_endpgm_saved", salu.NO_OPERANDS),
    (0x1E, "s_endpgm_ordered_ps_done", salu.NO_OPERANDS),
    (0x1F, "s_code_end", salu.NO_OPERANDS),
    (0x20, "s_inst_prefetch", salu.HEX_IMMEDIATE),
    (0x21, "s_clause", salu.HEX_IMMEDIATE),
    (0x22, "s_wait_idle", salu.NO_OPERANDS),
    (0x23, "s_waitcnt_depctr", waitcnt.DEPCTR),
    (0x24, "s_round_mode", salu.SET_ROUND_MODE),
    (0x25, "s_denorm_mode", salu.SET_MODE),
    (0x28, "s_ttracedata_imm", salu.HEX_IMMEDIATE),
)
