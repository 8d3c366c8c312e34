"""Predicates on operand values that the hazards of several generations use."""

from collections.abc import Iterable

from amdgpu_core.plugin import Instruction, as_register

from .kinds import HWREG_ID, SALU


def is_same_hwreg(producer: Instruction, between: Iterable[Instruction], consumer: Instruction) -> bool:
    return producer.field(HWREG_ID) == consumer.field(HWREG_ID)


def is_valu_result(producer: Instruction, between: Iterable[Instruction], consumer: Instruction) -> bool:
    """Whether `consumer` reads a result of `producer` that the SALU, which is interlocked, has not overwritten."""
    registers = producer.writes & consumer.reads
    for instruction in between:
        if SALU.holds(instruction):
            registers &= ~instruction.writes
    return bool(registers)


def has_narrow_inputs(instruction: Instruction, full_width: int) -> bool:
    """Whether A and B of a matrix instruction both have a 6-bit or 4-bit format, which halves its passes.

    `full_width` is the register count of an input with 8-bit elements.
    """
    inputs = (as_register(instruction.argument(name) or 0) for name in ("src0", "src1"))
    return all(registers and registers.width < full_width for registers in inputs)
