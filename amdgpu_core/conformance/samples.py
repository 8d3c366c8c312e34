"""Generates valid random instructions of any form, using only the `decode` and `encode` methods of its operands."""

from functools import reduce
from operator import or_
from random import Random

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.arguments import Argument
from amdgpu_core.isa.forms import Form
from amdgpu_core.isa.operands import Encoding, Operand
from amdgpu_core.support.records import Record

_MAX_ATTEMPTS_PER_FORM = 400
_MAX_ATTEMPTS_PER_OPERAND = 2000


class Sample(Record):
    form: Form
    bits: int
    literal: int
    text: str


def generate_sample(form: Form, random: Random) -> Sample:
    """Return random operands that satisfy the rules of `form`. If every attempt fails, raise the last Rejected."""
    last_error = Rejected("")
    for _ in range(_MAX_ATTEMPTS_PER_FORM):
        try:
            literal = _generate_bits(random, 64)
            bits = _generate_operand_bits(form, literal, random)
            literal %= 1 << 8 * form.sizes(bits)[1]
            _check_constraints(form, bits, literal)
        except Rejected as error:
            last_error = error
        else:
            return Sample(form, bits, literal, form.text(bits, literal))
    raise last_error


def _generate_bits(random: Random, width: int) -> int:
    """Return `width` random bits, biased to mostly 0 or mostly 1: those reach range limits, and satisfy more rules."""
    first, second, third = (random.getrandbits(width) for _ in range(3))
    return random.choice((first, first, first, first & second, first & second & third, first | second, 0))


def _generate_operand_bits(form: Form, literal: int, random: Random) -> int:
    """Assign random valid values to each operand's unassigned bits. Operands with a `context` are assigned last."""
    bits, assigned_mask = form.bits, 0
    operands = list(form.all_operands)
    random.shuffle(operands)
    for operand in sorted(operands, key=lambda operand: bool(operand.context)):
        free_mask = operand.mask & ~assigned_mask
        assigned_mask |= free_mask
        for attempts_left in reversed(
            range(min(16 << free_mask.bit_count(), _MAX_ATTEMPTS_PER_OPERAND) if free_mask else 1)
        ):
            bits = bits & ~free_mask | _generate_bits(random, max(free_mask.bit_length(), 1)) & free_mask
            try:
                _decode_and_encode(operand, bits, literal % (1 << 8 * operand.literal_size(bits)))
                break
            except Rejected:
                if not attempts_left:
                    raise
    return bits


def _decode_and_encode(operand: Operand, bits: int, literal: int) -> tuple[Argument | None, Encoding]:
    argument = operand.decode(bits, literal)
    return argument, Encoding() if argument is None else operand.encode(argument)


def _check_constraints(form: Form, bits: int, literal: int) -> None:
    """Raise Rejected if `bits` violates a constraint on several operands, which decoding does not check."""
    decoded_operands = {operand: _decode_and_encode(operand, bits, literal) for operand in form.all_operands}
    encodings = [encoding for _, encoding in decoded_operands.values()]
    if len({encoding.literal_size for encoding in encodings} - {0}) > 1:
        raise Rejected("its operands read literals of different sizes")
    if (bus := form.shape.bus) and len({*bus.taken, *(encoding.bus for encoding in encodings)} - {0}) > bus.capacity:
        raise Rejected(f"its operands exceed the capacity {bus.capacity} of the {bus.name}")
    claimed = clashes = 0
    for encoding in encodings:
        claimed, clashes = claimed | encoding.claims, clashes | claimed & encoding.claims
    for rule in form.shape.rules:
        if not rule.on_clash or rule.on_clash & clashes:
            watched = [form.operand(name) for name in rule.watches]
            mask = reduce(or_, (operand.mask for operand in watched if operand), 0)
            rule.check(bits & mask, *(decoded_operands[operand][0] if operand else None for operand in watched))
