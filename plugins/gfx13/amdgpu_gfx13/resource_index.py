"""Indexed resources: a buffer instruction can name one register that selects its descriptor."""

from amdgpu_common.encodings.buffer import BufferEncoding
from amdgpu_common.registers import FIRST_VECTOR_CODE, RegisterSet
from amdgpu_core.plugin import Argument, Call, Encoding, Field, Operand, Rejected, Target, as_register

_KEYWORD = "rsrcidx"
_SCALAR_INDEX_BASE = 128


class BufferResource(Operand):
    """`descriptor`, or an index: `rsrcidx(REGISTER)` or the register alone.

    The 9-bit `field` holds a descriptor's operand code, 128 plus that of a scalar index, or a VGPR's operand code.
    """

    spans = True

    def __init__(self, registers: RegisterSet, descriptor: Operand, field: Field) -> None:
        self.registers, self.descriptor, self.field = registers, descriptor, field
        self.name, self.mask = descriptor.name, field.mask

    def encode(self, argument: Argument) -> Encoding:
        registers = self.registers
        if isinstance(argument, Call) and argument.name == _KEYWORD:
            index = as_register(argument.values[0]) if len(argument.values) == 1 else None
        elif (index := as_register(argument)) is None or index.width > 1:
            return self.descriptor.encode(argument)
        index_files = (registers.sgprs, registers.vcc, registers.vgprs)
        if index is None or index.file not in index_files or index.width > 1 or index.half is not None:
            raise Rejected(f"{self.name} takes {self.describe()}, not {argument}")
        code = registers.encode_register(index, 1)
        return Encoding(self.field.place(code if code >= FIRST_VECTOR_CODE else _SCALAR_INDEX_BASE + code))

    def decode(self, instruction: int, literal: int) -> Argument | None:
        code = self.field.extract(instruction)
        if code < _SCALAR_INDEX_BASE:
            return self.descriptor.decode(instruction, literal)
        index = self.registers.decode_register(code if code >= FIRST_VECTOR_CODE else code - _SCALAR_INDEX_BASE, 1)
        argument = Call(_KEYWORD, (index,))
        self.encode(argument)
        return argument

    def describe(self) -> str:
        return f"{self.descriptor.describe()}, or {_KEYWORD}() of one SGPR or VGPR"


class IndexedBufferEncoding(BufferEncoding):
    """The format's field `resource_kind` has the two bits above `srsrc`."""

    def create_resource(self, target: Target) -> Operand:
        field = self.format.resource_kind + self.format.srsrc
        return BufferResource(self.get_registers(target), super().create_resource(target), field)
