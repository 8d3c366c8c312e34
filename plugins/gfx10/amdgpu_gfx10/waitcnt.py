"""The wait counters, and their fields in the instructions that wait."""

from amdgpu_common.operands.waitcnt import CounterFields, WaitcntFields
from amdgpu_common.profiles import salu
from amdgpu_common.profiles.salu import SaluProfile
from amdgpu_core.plugin import Operand, Target, bit, bits

from .processors import GFX10_3

_DEPCTR_FIELDS = {
    "depctr_sa_sdst": bit(0),
    "depctr_va_vdst": bits(15, 12),
    "depctr_va_sdst": bits(11, 9),
    "depctr_va_ssrc": bit(8),
    "depctr_va_vcc": bit(1),
    "depctr_vm_vsrc": bits(4, 2),
}
"""The counters of outstanding ALU reads and writes, in print order."""


def _create_depctr(target: Target, _: object) -> Operand:
    if target.has(GFX10_3):
        return CounterFields("depctr", depctr_hold_cnt=bit(7), **_DEPCTR_FIELDS)
    return CounterFields("depctr", **_DEPCTR_FIELDS)


WAITCNT = SaluProfile(lambda *_: WaitcntFields(vmcnt=bits(15, 14) + bits(3, 0), expcnt=bits(6, 4), lgkmcnt=bits(13, 8)))
DEPCTR = SaluProfile(_create_depctr)
SINGLE_COUNTER = SaluProfile(salu.SDST_READ_B32, salu.HEX_SIMM16)
