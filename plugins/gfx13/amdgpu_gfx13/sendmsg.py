"""The messages of s_sendmsg and s_sendmsg_rtn."""

from amdgpu_common.encodings.salu import SOP1
from amdgpu_common.operands.immediates import SIMM16
from amdgpu_common.profiles import salu
from amdgpu_common.profiles.salu import SaluProfile
from amdgpu_core.plugin import Field, Operand, bits
lazy from amdgpu_common.operands.sendmsg import Message

_MESSAGES = {
    "MSG_INTERRUPT": 1,
    "MSG_HS_TESSFACTOR": 2,
    "MSG_DEALLOC_VGPRS": 3,
    "MSG_GS_ALLOC_REQ": 9,
    "MSG_SAVEWAVE_HAS_TDM": 10,
    "MSG_SYSMSG": 15,
    "MSG_RTN_GET_DOORBELL": 128,
    "MSG_RTN_GET_DDID": 129,
    "MSG_RTN_GET_TMA": 130,
    "MSG_RTN_GET_REALTIME": 131,
    "MSG_RTN_SAVE_WAVE": 132,
    "MSG_RTN_GET_TBA": 133,
    "MSG_RTN_GET_TBA_TO_PC": 134,
    "MSG_RTN_GET_SE_AID_ID": 135,
    "MSG_RTN_GET_CLUSTER_BARRIER_STATE": 136,
    "MSG_RTN_SAVE_WAVE_HAS_TDM": 152,
}
_SYSTEM_OPERATIONS = {
    "SYSMSG_OP_ECC_ERR_INTERRUPT": 1,
    "SYSMSG_OP_REG_RD": 2,
    "SYSMSG_OP_TTRACE_PC": 4,
}
_GS_OPERATIONS = {"GS_OP_NOP": 0, "GS_OP_CUT": 1, "GS_OP_EMIT": 2, "GS_OP_EMIT_CUT": 3}
"""No message has these any more, but LLVM accepts them after a numeric message ID."""


def _create_message(field: Field) -> Operand:
    return Message(field, bits(7, 0), _MESSAGES, {15: _SYSTEM_OPERATIONS}, _GS_OPERATIONS)


SENDMSG = SaluProfile(lambda *_: _create_message(SIMM16), reads="exec m0")
SENDMSG_RTN_B32 = SaluProfile(salu.SDST_B32, lambda *_: _create_message(SOP1.ssrc0))
SENDMSG_RTN_B64 = SaluProfile(salu.SDST_B64, lambda *_: _create_message(SOP1.ssrc0))
