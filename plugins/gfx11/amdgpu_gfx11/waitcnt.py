"""The wait counters, and their fields in the instructions that wait."""

from amdgpu_common.encodings.salu import SOPK
from amdgpu_common.operands.waitcnt import CounterFields, WaitcntFields, WaitEvent
from amdgpu_common.profiles import salu
from amdgpu_common.profiles.salu import SaluProfile
from amdgpu_common.registers import ScalarRegisters
from amdgpu_core.plugin import Argument, Encoding, Register, Rejected, bit, bits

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


class NullRegister(ScalarRegisters):
    """The register operand of a wait on one counter, which the hardware does not read."""

    def encode(self, argument: Argument) -> Encoding:
        if argument != Register(self.registers.null, 0):
            raise Rejected(f"the register of this wait must be null, not {argument}")
        return super().encode(argument)

    def describe(self) -> str:
        return "null"


WAITCNT = SaluProfile(lambda *_: WaitcntFields(vmcnt=bits(15, 10), expcnt=bits(2, 0), lgkmcnt=bits(9, 4)))
DEPCTR = SaluProfile(lambda *_: CounterFields("depctr", **_DEPCTR_FIELDS))
WAIT_EVENT = SaluProfile(lambda *_: WaitEvent("dont_wait_export_ready", bit(0)))
SINGLE_COUNTER = SaluProfile(lambda _, registers: NullRegister(registers, "sdst", SOPK.sdst), salu.HEX_SIMM16)
