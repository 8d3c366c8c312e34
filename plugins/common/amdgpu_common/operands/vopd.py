"""The operand classes and the VGPR bank rule of VOPD.

Each component reads its sources through up to three ports, in the order of the source text. The two components cannot
read the same VGPR bank through one port. A VGPR claims a flag for its port and bank, so the rule runs only on a
conflict.
"""

from amdgpu_common.registers import RegisterSet, VectorRegisters
from amdgpu_common.sources import Source
from amdgpu_core.plugin import (
    Access,
    Argument,
    Encoding,
    Field,
    Lossy,
    Modified,
    Operand,
    Record,
    Register,
    Rejected,
    Rule,
    Span,
    as_register,
    bits,
)

_LAST_EVEN_VGPR = 254


class VgprPort(Record):
    """A port of the VGPR file. Register `n` is in bank `n % bank_count`, and claims bit `first_flag` + that bank."""

    first_flag: int
    bank_count: int

    def get_flags(self, register: Register) -> int:
        indexes = range(register.first, register.first + register.width)
        return sum({1 << index % self.bank_count for index in indexes}) << self.first_flag

    @property
    def flag_mask(self) -> int:
        return (1 << self.bank_count) - 1 << self.first_flag


def get_vgprs(argument: Argument | None) -> Register | None:
    value = argument.value if isinstance(argument, Modified) else argument
    register = None if value is None else as_register(value)
    return register if register and register.file.name == "vgpr" else None


def _restrict_span_to_bank(span: Span, register: Register, bank_count: int) -> Span:
    step = max(span.step, bank_count)
    return span._replace(low=register.first % step, high=span.high - (span.high - register.first) % step, step=step)


class BankedOperand(Operand):
    """Wraps `operand`, so that its VGPRs claim their banks on `port`."""

    def __init__(self, operand: Operand, port: VgprPort) -> None:
        self.operand, self.port = operand, port
        self.name, self.mask, self.access = operand.name, operand.mask, operand.access
        self.lossy_files, self.spans = operand.lossy_files, operand.spans

    def encode(self, argument: Argument) -> Encoding:
        encoding = self.operand.encode(argument)
        if register := get_vgprs(argument):
            span = encoding.span and _restrict_span_to_bank(encoding.span, register, self.port.bank_count)
            return encoding._replace(claims=encoding.claims | self.port.get_flags(register), span=span)
        return encoding

    def decode(self, instruction: int, literal: int) -> Argument | None:
        return self.operand.decode(instruction, literal)

    def show(self, argument: Argument) -> str:
        return self.operand.show(argument)

    def literal_size(self, instruction: int) -> int:
        return self.operand.literal_size(instruction)

    def describe(self) -> str:
        return self.operand.describe()


class BankConflictRule(Rule):
    """The operands `x_name` and `y_name` must use different banks or, if `allows_same_vgpr`, the same registers."""

    def __init__(self, port: VgprPort, x_name: str, y_name: str, allows_same_vgpr: bool, is_lossy: bool) -> None:
        self.error_type = Lossy if is_lossy else Rejected
        self.port, self.allows_same_vgpr = port, allows_same_vgpr
        self.watches, self.on_clash = (x_name, y_name), port.flag_mask

    def check(self, bits: int, *arguments: Argument | None) -> None:
        x, y = map(get_vgprs, arguments)
        if x and y and self.port.get_flags(x) & self.port.get_flags(y) and not (self.allows_same_vgpr and x == y):
            message = f"the two components cannot read {x} and {y} together, as they are in the same VGPR bank"
            hint = f"the indexes of {' and '.join(self.watches)} must differ modulo {self.port.bank_count}"
            raise self.error_type(message, hint, subject=self.watches[1])


class VopdSource(Source):
    """LLVM encodes `lds_direct` here, although no target with VOPD has it."""

    spans = True
    lossy_files = ("src_lds_direct",)


class VopdDestination(VectorRegisters):
    """A VGPR whose index has the given `parity`. `field` holds the index without bit 0."""

    spans = True

    def __init__(self, registers: RegisterSet, name: str, field: Field, access: Access, parity: int) -> None:
        super().__init__(registers, name, field, access=access)
        self.parity = parity
        self.any_vgpr = VectorRegisters(registers, name, bits(7, 0))

    def encode(self, argument: Argument) -> Encoding:
        pair_index, parity = divmod(self.any_vgpr.encode(argument).bits, 2)
        if parity != self.parity:
            raise Rejected("one destination of a dual instruction must be even and the other odd")
        span = Span(parity, _LAST_EVEN_VGPR + parity, self.field, step=2, shift=1)
        return Encoding(self.field.place(pair_index), span=span)

    def decode(self, instruction: int, literal: int) -> Argument | None:
        return self.any_vgpr.decode(2 * self.field.extract(instruction) + self.parity, literal)
