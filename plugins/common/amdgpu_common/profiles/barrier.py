"""The operands of split barriers, which are signalled and awaited by separate instructions."""

from amdgpu_common.constants import B32, INLINE_INTEGERS
from amdgpu_common.profiles.salu import IMMEDIATE, SDST_FIELD, SSRC0_FIELD, OperandFactory, SaluProfile
from amdgpu_common.registers import RegisterSet
from amdgpu_common.sources import OperandKinds, Source
from amdgpu_core.plugin import LLVM24, Access, Argument, Encoding, Operand, Register, Rejected, Target, as_register

_LLVM22_IDS, _LLVM24_IDS = range(-16, 65), range(-4, 32)
_CLUSTER_BARRIER_ID = -3


class BarrierId(Source):
    """m0, or a barrier ID as an inline constant. `is_strict` applies LLVM 24's range, and `excluded_id`."""

    def __init__(self, registers: RegisterSet, is_strict: bool, excluded_id: int | None) -> None:
        super().__init__(registers, "src0", SSRC0_FIELD, B32, OperandKinds.SGPR | OperandKinds.INLINE)
        self.is_strict, self.excluded_id = is_strict, excluded_id
        self.ids = _LLVM24_IDS if is_strict else _LLVM22_IDS

    def encode(self, argument: Argument) -> Encoding:
        encoding = super().encode(argument)
        if self.is_strict and as_register(argument) is None:
            barrier_id = INLINE_INTEGERS.get(self.extract_code(encoding.bits))
            if barrier_id not in self.ids:
                raise Rejected(f"{self.name} takes {self.describe()}, not {argument}")
            if barrier_id == self.excluded_id:
                raise Rejected(f"this instruction does not support barrier {barrier_id}")
        return encoding

    def encode_register(self, register: Register, modifier_bits: int) -> Encoding:
        if register.file is not self.registers.m0:
            raise Rejected(f"{self.name} takes {self.describe()}, not {register}")
        return super().encode_register(register, modifier_bits)

    def describe(self) -> str:
        return f"m0 or a barrier's number from {self.ids[0]} to {self.ids[-1]}"


def _declare_barrier_id(excluded_id: int | None = None) -> OperandFactory:
    return lambda target, registers: BarrierId(registers, target.has(LLVM24), excluded_id)


def _create_state_destination(_: Target, registers: RegisterSet) -> Operand:
    """LLVM accepts a constant here, and encodes the register whose code has the same low bits. That is lossy."""
    return Source(registers, "sdst", SDST_FIELD, B32, OperandKinds.SGPR, lost=("literal",), access=Access.WRITE)


BARRIER = SaluProfile(_declare_barrier_id())
BARRIER_SCC = SaluProfile(_declare_barrier_id(_CLUSTER_BARRIER_ID), writes="scc")
INITIALIZE = SaluProfile(_declare_barrier_id(), reads="m0")
GET_STATE = SaluProfile(_create_state_destination, _declare_barrier_id())
LEAVE = SaluProfile(writes="scc")
LEAVE_IMMEDIATE = SaluProfile(*IMMEDIATE.operands, writes="scc")
