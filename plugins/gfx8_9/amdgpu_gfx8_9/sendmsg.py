"""The messages of s_sendmsg."""

from amdgpu_common.operands.immediates import SIMM16
from amdgpu_common.profiles.salu import SaluProfile
from amdgpu_core.plugin import Operand, Target, bits
lazy from amdgpu_common.operands.sendmsg import Message

from .processors import GFX9

_MESSAGES = {
    "MSG_INTERRUPT": 1,
    "MSG_GS": 2,
    "MSG_GS_DONE": 3,
    "MSG_SAVEWAVE": 4,
    "MSG_SYSMSG": 15,
}
_GFX9_MESSAGES = {
    "MSG_STALL_WAVE_GEN": 5,
    "MSG_HALT_WAVES": 6,
    "MSG_ORDERED_PS_DONE": 7,
    "MSG_EARLY_PRIM_DEALLOC": 8,
    "MSG_GS_ALLOC_REQ": 9,
    "MSG_GET_DOORBELL": 10,
}
_SYSTEM_OPERATIONS = {
    "SYSMSG_OP_ECC_ERR_INTERRUPT": 1,
    "SYSMSG_OP_REG_RD": 2,
    "SYSMSG_OP_TTRACE_PC": 4,
}
_GFX8_SYSTEM_OPERATIONS = {**_SYSTEM_OPERATIONS, "SYSMSG_OP_HOST_TRAP_ACK": 3}
_GS_OPERATIONS = {"GS_OP_CUT": 1, "GS_OP_EMIT": 2, "GS_OP_EMIT_CUT": 3}
_GS_DONE_OPERATIONS = {"GS_OP_NOP": 0, **_GS_OPERATIONS}


def _create_message(target: Target, _: object) -> Operand:
    messages = _MESSAGES | _GFX9_MESSAGES if target.has(GFX9) else _MESSAGES
    system_operations = _SYSTEM_OPERATIONS if target.has(GFX9) else _GFX8_SYSTEM_OPERATIONS
    operations = {2: _GS_OPERATIONS, 3: _GS_DONE_OPERATIONS, 15: system_operations}
    return Message(SIMM16, bits(3, 0), messages, operations, _GS_DONE_OPERATIONS, stream_messages=(2, 3))


SENDMSG = SaluProfile(_create_message, reads="exec m0")
