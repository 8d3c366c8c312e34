"""VOPD: two vector instructions, the components X and Y, that a wave32 issues together."""

from collections.abc import Iterator, Sequence
from functools import cache

from amdgpu_common.encodings.valu import ValuFeatures, get_constant_bus, get_state_reads
from amdgpu_common.operands.vopd import BankConflictRule, BankedOperand, VgprPort, VopdDestination, VopdSource
from amdgpu_common.profiles.vopd import VopdProfile
from amdgpu_common.registers import RegisterSet
from amdgpu_common.sources import REGISTER_OR_INLINE, LiteralOperand, OperandKinds
from amdgpu_core.plugin import PAIR_MARK, Access, Format, Keyword, Operand, Record, Shape, bit, bits

type VopdProfiles = tuple[VopdProfile, VopdProfile]

VOPD_FORMAT = Format(
    "VOPD",
    8,
    {bits(31, 26): 0b110010},
    src0X=bits(8, 0),
    vsrc1X=bits(16, 9),
    opcode=bits(25, 17),
    src0Y=bits(40, 32),
    vsrc1Y=bits(48, 41),
    vdstY=bits(55, 49),
    parity=bit(56),
    vdstX=bits(63, 57),
)
"""`vdstX` and `vdstY` omit bit 0 of the VGPR index. `parity` is that bit for X, and its inverse for Y."""
VOPD_Y_OPCODE_WIDTH = 5

_SRC0_KINDS = REGISTER_OR_INLINE | OperandKinds.LITERAL


class VopdRules(Record):
    """The VGPR bank constraints between the components."""

    read_ports: tuple[VgprPort, ...]
    allows_same_vgpr: bool = False
    """Whether both components may read the same registers through one port."""
    exempts_two_moves: bool = False
    """Whether a pair of moves has no bank constraint."""
    is_lossy: bool = False
    """Whether LLVM encodes some conflicts, which makes the error Lossy."""


def join_components(
    features: ValuFeatures,
    rules: VopdRules,
    profiles: VopdProfiles,
    x_operands: Sequence[Operand],
    y_operands: Sequence[Operand],
) -> Shape:
    """Return the shape of a pair under `rules`. Each component's operands are its destination and then its sources."""
    x_operands, y_operands = list(x_operands), list(y_operands)
    # For each component, the index of the operand that each port reads.
    port_operands = [[*range(1, len(profile.source_names) + 1), *[0] * profile.reads_dst] for profile in profiles]
    bank_rules = []
    if not (rules.exempts_two_moves and all(profile.is_move for profile in profiles)):
        for port, x_index, y_index in zip(rules.read_ports, *port_operands, strict=False):
            x_operands[x_index] = x = BankedOperand(x_operands[x_index], port)
            y_operands[y_index] = y = BankedOperand(y_operands[y_index], port)
            bank_rules.append(BankConflictRule(port, x.name, y.name, rules.allows_same_vgpr, rules.is_lossy))
    return Shape(
        (*x_operands, Keyword(PAIR_MARK), *y_operands),
        rules=bank_rules,
        bus=get_constant_bus(features),
        reads=get_state_reads(*[profile.number_type for profile in profiles]),
    )


@cache
def _create_component_operands(
    registers: RegisterSet, profile: VopdProfile, component: str, parity: int, folds_sign: bool
) -> list[Operand]:
    fields, number_type = VOPD_FORMAT.fields, profile.number_type
    access = Access.UPDATE if profile.reads_dst else Access.WRITE
    operands: list[Operand] = [
        VopdDestination(registers, f"vdst{component}", fields[f"vdst{component}"], access, parity)
    ]
    src0_kinds = _SRC0_KINDS | OperandKinds.FOLDED_SIGN if folds_sign and number_type.is_float else _SRC0_KINDS
    # In an integer component, LLVM encodes neg(1) as 0x80000001.
    lossy_syntax = ("neg", "abs") if folds_sign and not number_type.is_float else ()
    for source_name in profile.source_names:
        name = source_name + component
        if source_name == "imm":
            operands.append(LiteralOperand(name, number_type, folds_sign=folds_sign))
        else:
            kinds = src0_kinds if source_name == "src0" else OperandKinds.VGPR
            operands.append(VopdSource(registers, name, fields[name], number_type, kinds, lost=lossy_syntax))
    return operands


def create_vopd_shapes(
    features: ValuFeatures, rules: VopdRules, profiles: VopdProfiles, *, folds_sign: bool = False
) -> Iterator[Shape]:
    """Yield one shape for each parity of the destinations. With `folds_sign`, `neg(1.0)` is accepted as -1.0.

    Parity is not a rule, because a failed rule would keep the line from matching a longer encoding.
    """
    x_profile, y_profile = profiles
    for parity in (0, 1):
        x_operands = _create_component_operands(features.registers, x_profile, "X", parity, folds_sign)
        y_operands = _create_component_operands(features.registers, y_profile, "Y", 1 - parity, folds_sign)
        shape = join_components(features, rules, profiles, x_operands, y_operands)
        if x_profile.reads_lane_mask or y_profile.reads_lane_mask:
            shape = shape._replace(reads=("vcc_lo", *shape.reads), bus=get_constant_bus(features, ("vcc",)))
        yield shape._replace(fixed={VOPD_FORMAT.parity: parity})
