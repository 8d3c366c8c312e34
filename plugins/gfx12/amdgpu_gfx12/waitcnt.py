"""The wait counters, and their fields in the instructions that wait."""

from amdgpu_common.operands.waitcnt import CounterFields, WaitcntFields, WaitEvent
from amdgpu_common.profiles import salu
from amdgpu_common.profiles.salu import SaluProfile
from amdgpu_core.plugin import bit, bits

_DEPCTR_FIELDS = {
    "depctr_hold_cnt": bit(7),
    "depctr_sa_sdst": bit(0),
    "depctr_va_vdst": bits(15, 12),
    "depctr_va_sdst": bits(11, 9),
    "depctr_va_ssrc": bit(8),
    "depctr_va_vcc": bit(1),
    "depctr_vm_vsrc": bits(4, 2),
}
"""The counters of outstanding ALU reads and writes, in print order."""


WAITCNT = SaluProfile(lambda *_: WaitcntFields(vmcnt=bits(15, 10), expcnt=bits(2, 0), lgkmcnt=bits(9, 4)))
DEPCTR = SaluProfile(lambda *_: CounterFields("depctr", **_DEPCTR_FIELDS))
WAIT_EVENT = SaluProfile(lambda *_: WaitEvent("export_ready", bit(1)))
COUNTER_3_BITS = salu.create_counter_profile(3)
COUNTER_5_BITS = salu.create_counter_profile(5)
COUNTER_6_BITS = salu.create_counter_profile(6)
