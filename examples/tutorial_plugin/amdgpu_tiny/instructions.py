"""The formats, shapes, rules and tables."""

from amdgpu_core.plugin import (
    Access,
    Aliases,
    BranchTarget,
    Choice,
    Flag,
    Format,
    Integer,
    NamedFields,
    Option,
    Rejected,
    Rule,
    Shape,
    Table,
    Variant,
    Word,
    bit,
    bits,
)

from . import WIDE_MULTIPLIER
from .operands import GeneralRegister

CONTROL = Format("CONTROL", 4, {bit(31): 0}, opcode=bits(30, 24), value=bits(15, 0))
ALU = Format(
    "ALU",
    4,
    {bit(31): 1},
    opcode=bits(30, 24),
    clamp=bit(20),
    round=bits(19, 18),
    dst=bits(17, 12),
    src1=bits(11, 6),
    src0=bits(5, 0),
)

LABEL = BranchTarget("target", CONTROL.value)
COUNTERS = NamedFields(
    "counters", CONTROL.value, Integer("loads", bits(3, 0)), Integer("stores", bits(7, 4)), default=0xFF
)


def build_control_shapes(operands, target):
    yield Shape(operands)


CONTROL_TABLE = Table(
    Variant(CONTROL, build_control_shapes),
    [
        (0x00, "nop", ()),
        (0x01, "halt", ()),
        (0x02, "jump", (LABEL,)),
        (0x03, "wait", (COUNTERS,)),
    ],
)


class DifferentBanks(Rule):
    watches = ("src0", "src1")

    def check(self, bits, src0, src1):
        if src0 != src1 and src0.first % 2 == src1.first % 2:
            raise Rejected(f"{src0} and {src1} are in one bank", "use an even and an odd register", subject="src1")


def build_alu_shapes(source_count, target):
    operands = [
        GeneralRegister("dst", ALU.dst, Access.WRITE),
        GeneralRegister("src0", ALU.src0),
        GeneralRegister("src1", ALU.src1),
    ]
    rounding = Option(Choice("round", ALU.round, ("even", "up", "down")), default=Word("even"))
    yield Shape(
        operands[: 1 + source_count],
        modifiers=[rounding, Flag("clamp", ALU.clamp)],
        rules=[DifferentBanks()] if source_count == 2 else [],
    )


ALU_TABLE = Table(
    Variant(ALU, build_alu_shapes),
    [
        (0x00, "move", 1),
        (0x01, "add", 2),
        (0x02, "mul", 2),
        (0x03, "mul_high", 2, WIDE_MULTIPLIER),
    ],
)

INSTRUCTIONS = [CONTROL_TABLE, ALU_TABLE, Aliases({"copy": "move"})]
