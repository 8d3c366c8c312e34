"""GPR index mode, in which M0 holds an index that is added to the VGPR operands of vector instructions."""

from amdgpu_common.encodings.salu import SOPC
from amdgpu_common.operands.immediates import SIMM16, SymbolicImmediate
from amdgpu_common.profiles import salu
from amdgpu_common.profiles.salu import SaluProfile
from amdgpu_core.plugin import Argument, Call, Field, Rejected, Word


class GprIndexMode(SymbolicImmediate):
    """`gpr_idx(SRC0,DST)`: the operands of later vector instructions to which the index is added."""

    _OPERANDS = ("SRC0", "SRC1", "SRC2", "DST")

    def __init__(self, field: Field) -> None:
        super().__init__("gpr_idx", field[: len(self._OPERANDS)])

    def pack_arguments(self, *values: Argument) -> int:
        names = set(map(str, values))
        if len(names) != len(values) or not names <= set(self._OPERANDS):
            raise Rejected(f"gpr_idx takes each of {', '.join(self._OPERANDS)} at most once")
        return sum(1 << self._OPERANDS.index(name) for name in names)

    def decode(self, instruction: int, literal: int) -> Argument | None:
        mode = self.field.extract(instruction)
        return Call(self.name, tuple(Word(name) for index, name in enumerate(self._OPERANDS) if mode >> index & 1))

    def show(self, argument: Argument) -> str:
        return str(argument).replace(" ", "")


ENABLE = SaluProfile(salu.SRC0_B32, salu.declare_immediate(GprIndexMode, SOPC.ssrc1), reads="m0 mode", writes="m0 mode")
DISABLE = SaluProfile(reads="mode", writes="mode")
SET_INDEX = SaluProfile(salu.SRC0_B32, reads="m0", writes="m0")
SET_MODE = SaluProfile(salu.declare_immediate(GprIndexMode, SIMM16), reads="m0", writes="m0")
