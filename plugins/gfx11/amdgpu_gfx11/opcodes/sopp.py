"""Program control instructions."""

from amdgpu_common.profiles import salu

from .. import delay_alu, sendmsg, waitcnt

_NOP = salu.create_nop_profile(count_bits=4)

SOPP = (
    (0x00, "s_nop", _NOP),
    (0x01, "s_setkill", salu.IMMEDIATE),
    (0x02, "s_sethalt", salu.IMMEDIATE),
    (0x03, "s_sleep", salu.IMMEDIATE),
    (0x04, "s_set_inst_prefetch_distance", salu.HEX_IMMEDIATE),
    (0x05, "s_clause", salu.HEX_IMMEDIATE),
    (0x07, "s_delay_alu", delay_alu.DELAY_ALU),
    (0x08, "s_waitcnt_depctr", waitcnt.DEPCTR),
    (0x09, "s_waitcnt", waitcnt.WAITCNT),
    (0x0A, "s_wait_idle", salu.NO_OPERANDS),
    (0x0B, "s_wait_event", waitcnt.WAIT_EVENT),
    (0x10, "s_trap", salu.IMMEDIATE),
    (0x11, "s_round_mode", salu.SET_ROUND_MODE),
    (0x12, "s_denorm_mode", salu.SET_MODE),
    (0x1F, "s_code_end", salu.NO_OPERANDS),
    (0x20, "s_branch", salu.BRANCH),
    (0x21, "s_cbranch_scc0", salu.BRANCH_ON_SCC),
    (0x22, "s_cbranch_scc1", salu.BRANCH_ON_SCC),
    (0x23, "s_cbranch_vccz", salu.BRANCH_ON_VCC),
    (0x24, "s_cbranch_vccnz", salu.BRANCH_ON_VCC),
    (0x25, "s_cbranch_execz", salu.BRANCH_ON_EXEC),
    (0x26, "s_cbranch_execnz", salu.BRANCH_ON_EXEC),
    (0x27, "s_cbranch_cdbgsys", salu.BRANCH),
    (0x28, "s_cbranch_cdbguser", salu.BRANCH),
    (0x29, "s_cbranch_cdbgsys_or_user", salu.BRANCH),
    (0x2A, "s_cbranch_cdbgsys_and_user", salu.BRANCH),
    (0x30, "s_endpgm", salu.OPTIONAL_IMMEDIATE),
    (0x31, "s_endpgm_saved", salu.NO_OPERANDS),
    (0x32, "s_endpgm_ordered_ps_done", salu.NO_OPERANDS),
    (0x34, "s_wakeup", salu.NO_OPERANDS),
    (0x35, "s_setprio", salu.IMMEDIATE),
    (0x36, "s_sendmsg", sendmsg.SENDMSG),
    (0x37, "s_sendmsghalt", sendmsg.SENDMSG),
    (0x38, "s_incperflevel", salu.IMMEDIATE),
    (0x39, "s_decperflevel", salu.IMMEDIATE),
    (0x3A, "s_ttracedata", salu.IMPLICIT_M0),
    (0x3B, "s_ttracedata_imm", salu.HEX_IMMEDIATE),
    (0x3C, "s_icache_inv", salu.NO_OPERANDS),
    (0x3D, "s_barrier", salu.NO_OPERANDS),
)

ALIASES = {
    "s_inst_prefetch": "s_set_inst_prefetch_distance",  # 0x04
}
