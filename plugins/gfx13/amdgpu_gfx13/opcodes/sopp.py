"""Program control instructions."""

from amdgpu_common.profiles import barrier, salu

from .. import delay_alu, sendmsg, waitcnt

_NOP = salu.create_nop_profile(count_bits=7)

SOPP = (
    (0x00, "s_nop", _NOP),
    (0x01, "s_endpgm", salu.OPTIONAL_IMMEDIATE),
    (0x02, "s_branch", salu.BRANCH),
    (0x03, "s_wakeup", salu.IMMEDIATE),
    (0x04, "s_cbranch_scc0", salu.BRANCH_ON_SCC),
    (0x05, "s_cbranch_scc1", salu.BRANCH_ON_SCC),
    (0x06, "s_cbranch_vccz", salu.BRANCH_ON_VCC),
    (0x07, "s_cbranch_vccnz", salu.BRANCH_ON_VCC),
    (0x08, "s_cbranch_execz", salu.BRANCH_ON_EXEC),
    (0x09, "s_cbranch_execnz", salu.BRANCH_ON_EXEC),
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
    (0x1B, "s_endpgm_saved", salu.NO_OPERANDS),
    (0x1F, "s_code_end", salu.NO_OPERANDS),
    (0x21, "s_clause", salu.HEX_IMMEDIATE),
    (0x22, "s_wait_idle", salu.NO_OPERANDS),
    (0x23, "s_wait_alu", waitcnt.DEPCTR),
    (0x24, "s_round_mode", salu.SET_ROUND_MODE),
    (0x25, "s_denorm_mode", salu.SET_MODE),
    (0x28, "s_ttracedata_imm", salu.HEX_IMMEDIATE),
    (0x2B, "s_barrier_wait", salu.IMMEDIATE),
    (0x2C, "s_monitor_sleep", salu.IMMEDIATE),
    (0x2E, "s_delay_alu", delay_alu.DELAY_ALU),
    (0x2F, "s_wait_event", waitcnt.WAIT_EVENT),
    (0x31, "s_barrier_leave", barrier.LEAVE_IMMEDIATE),
    (0x40, "s_wait_loadcnt", waitcnt.COUNTER_6_BITS),
    (0x41, "s_wait_storecnt", waitcnt.COUNTER_6_BITS),
    (0x42, "s_wait_samplecnt", waitcnt.COUNTER_6_BITS),
    (0x44, "s_wait_expcnt", waitcnt.COUNTER_3_BITS),
    (0x46, "s_wait_dscnt", waitcnt.COUNTER_6_BITS),
    (0x47, "s_wait_kmcnt", waitcnt.COUNTER_5_BITS),
    (0x48, "s_wait_loadcnt_dscnt", salu.HEX_IMMEDIATE),
    (0x49, "s_wait_storecnt_dscnt", salu.HEX_IMMEDIATE),
    (0x4A, "s_wait_asynccnt", waitcnt.COUNTER_6_BITS),
    (0x4B, "s_wait_tensorcnt", waitcnt.COUNTER_6_BITS),
)

# The mnemonics of earlier generations.
ALIASES = {
    "s_waitcnt_depctr": "s_wait_alu",  # 0x23
}
