"""Verifies the spans of an operand class, from which the assembler extrapolates without calling `encode`."""

import struct
from collections.abc import Iterable, Iterator
from random import Random

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.arguments import Argument, Modified, Named, registers_in
from amdgpu_core.isa.operands import Encoding, Operand, Span
from amdgpu_core.isa.registers import Register, RegisterFile

_PROBE_NUMBERS = (0, 1, 100, -100, 1 << 20, 1 << 31, 0.3, -3.3)
"""Random bits seldom select a literal, so these values are tested on every operand."""
_RANDOM_MEMBER_COUNT = 4
_MIN_NORMAL_FLOAT, _MAX_FLOAT, _SIGN_BIT = 0x00800000, 0x7F7FFFFF, 1 << 31


def find_span_violations(
    operand: Operand, valid_argument: Argument, files: Iterable[RegisterFile], random: Random
) -> Iterator[str]:
    """Test the spans of `valid_argument`, of some numbers, and of the registers of its width in each of `files`."""
    probes: list[Argument] = [*_PROBE_NUMBERS]
    for register in registers_in(valid_argument):
        probes += [Register(file, 0, register.width) for file in files if file.prefixes]
    for argument in (
        valid_argument,
        *(Named(valid_argument.name, probe) if isinstance(valid_argument, Named) else probe for probe in probes),
    ):
        encoding, origin = _try_encode(operand, argument), _get_varying_value(argument)
        if isinstance(encoding, str) or encoding.span is None or origin is None:
            continue
        span = encoding.span
        if span.is_float != isinstance(origin, float):  # the assembler ignores such a span
            continue
        members = range(span.low, span.high + 1, span.step)
        if span.is_float:  # it applies only to normal numbers
            sign = _SIGN_BIT if isinstance(origin, float) and origin < 0 else 0
            members = range(max(span.low, sign | _MIN_NORMAL_FLOAT), min(span.high, sign | _MAX_FLOAT) + 1)
        if not members:
            continue
        for member_value in (members[0], members[-1], *random.choices(members, k=_RANDOM_MEMBER_COUNT)):
            member = _replace_varying_value(argument, member_value)
            actual = _try_encode(operand, member)
            if isinstance(actual, str):
                yield f"the span of {argument} in {operand.name} includes {member}, which is rejected: {actual}"
            elif actual._replace(span=None) != _predict_encoding(encoding, span, origin, member_value):
                yield f"the span of {argument} in {operand.name} includes {member}, which encodes differently"


def _try_encode(operand: Operand, argument: Argument) -> Encoding | str:
    try:
        for register in registers_in(argument):
            register.require_present()
        return operand.encode(argument)
    except Rejected as error:
        return error.message


def _get_varying_value(argument: Argument) -> Register | float | None:
    """Return the part of `argument` that varies over a span, or None if the assembler uses no spans for its type."""
    if isinstance(argument, Named):
        return _get_varying_value(argument.value)
    if isinstance(argument, Modified) and isinstance(argument.value, Register):
        return argument.value
    return argument if isinstance(argument, Register | int | float) else None


def _replace_varying_value(argument: Argument, member_value: int) -> Argument:
    if isinstance(argument, Named | Modified):
        return argument._replace(value=_replace_varying_value(argument.value, member_value))
    if isinstance(argument, float):
        return float(struct.unpack("<f", member_value.to_bytes(4, "little"))[0])
    return argument._replace(first=member_value) if isinstance(argument, Register) else member_value


def _predict_encoding(encoding: Encoding, span: Span, origin: Register | float, member_value: int) -> Encoding:
    field, encoding = span.field, encoding._replace(span=None)
    if field is None:
        return encoding._replace(literal=member_value % (1 << 32))
    value = member_value >> span.shift
    if isinstance(origin, Register):
        value += field.extract(encoding.bits) - (origin.first >> span.shift)
        encoding = encoding._replace(bus=encoding.bus and encoding.bus + member_value - origin.first)
    return encoding._replace(bits=encoding.bits & ~field.mask | field.place(value % (1 << field.width)))
