"""The operands of wait instructions: several counters in a simm16, or an event."""

from amdgpu_common.operands.immediates import SIMM16, BitPattern
from amdgpu_core.plugin import (
    Argument,
    Call,
    Encoding,
    Field,
    Integer,
    Items,
    Lossy,
    Named,
    NamedFields,
    Operand,
    Rejected,
    as_integer,
)


class CounterFields(NamedFields):
    """The counts to wait for. An omitted counter has its maximum value, which does not wait."""

    shows_defaults = True

    def __init__(self, name: str, **counters: Field) -> None:
        self.counters = counters
        parts = (Integer(counter, field) for counter, field in counters.items())
        super().__init__(name, SIMM16, *parts, default=sum(field.mask for field in counters.values()))


class WaitcntFields(CounterFields):
    """The operand of s_waitcnt, in which `name_sat(n)` is `name(n)` clamped to the counter's maximum value."""

    def __init__(self, *, vmcnt: Field, expcnt: Field, lgkmcnt: Field) -> None:
        super().__init__("waitcnt", vmcnt=vmcnt, expcnt=expcnt, lgkmcnt=lgkmcnt)

    def encode_part(self, call: Call) -> tuple[Operand, int]:
        name = call.name.removesuffix("_sat")
        if name != call.name and name in self.counters:
            maximum = self.counters[name].bounds()[1]
            call = Call(name, tuple(min(as_integer(value, name), maximum) for value in call.values))
        return super().encode_part(call)


class WaitEvent(BitPattern):
    """The operand of s_wait_event: a number, or `{flag_name: n}` for the bit `flag`."""

    spans = decodes_spans = True

    def __init__(self, flag_name: str, flag: Field) -> None:
        super().__init__("simm16", SIMM16, hexadecimal=True)
        self.flag_name, self.flag = flag_name, flag

    def encode(self, argument: Argument) -> Encoding:
        if not (isinstance(argument, Items) and argument.braces):
            return super().encode(argument)
        match argument.values:
            case [Named(name=self.flag_name, value=value)]:
                encoded = self.flag.place(as_integer(value, self.flag_name), self.flag_name)
            case _:
                raise Rejected(f"expected {{{self.flag_name}: 0}}, {{{self.flag_name}: 1}} or a number, not {argument}")
        if encoded > 1:
            message = f"LLVM encodes {argument} as 0x1, but the hardware reads {self.flag_name} from {encoded:#x}"
            raise Lossy(message, f"write {encoded:#x}")
        return Encoding(encoded)
