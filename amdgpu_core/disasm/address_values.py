"""The abstract values of address tracking. A register holds a set of them, or only the low half of each."""

import enum
from dataclasses import dataclass

from amdgpu_core.disasm.effects import TrackedRegister

_MAX_CONSTANTS = 64


class Anchor(enum.Enum):
    LABEL = enum.auto()
    """An address that the source names, and that therefore moves with an edit."""
    PC = enum.auto()
    RETURN_ADDRESS = enum.auto()


@dataclass(frozen=True, slots=True)
class Address:
    """`anchor + offset`, plus an unknown index if `is_indexed`."""

    reader: int
    """The address of the instruction that read the program counter."""
    anchor_kind: Anchor
    anchor: int
    offset: int = 0
    is_indexed: bool = False


@dataclass(frozen=True, slots=True)
class Constant:
    value: int | None
    """None if only the linker knows it."""
    site: int = -1
    """The address of the literal from which it was computed, or -1."""
    size: int = 4
    sign: int = 1
    """The factor of that literal in `value`."""


@dataclass(frozen=True, slots=True)
class TableEntry:
    """A value loaded from `address`."""

    address: Address
    size: int


@dataclass(frozen=True, slots=True)
class TableTarget:
    """`base + entry`."""

    base: Address
    entry: TableEntry


@dataclass(frozen=True, slots=True)
class Carry:
    """The carry out of adding the literal at `site` to an address."""

    site: int


class Opaque(enum.Enum):
    """Values that are not derived from the program counter."""

    UNKNOWN = enum.auto()
    ANY_CONSTANT = enum.auto()
    """Replaces all the constants of a set, so that loops converge."""


type AbstractValue = Address | Constant | TableEntry | TableTarget | Carry | Opaque
type ValueSet = frozenset[AbstractValue]
type RegisterState = dict[TrackedRegister, ValueSet]
"""A missing register holds UNKNOWN."""

UNKNOWN: ValueSet = frozenset({Opaque.UNKNOWN})


def join_values(left: ValueSet, right: ValueSet) -> ValueSet:
    if right <= left:
        return left
    values = left | right
    constants = [value for value in values if isinstance(value, Constant)]
    sites = [constant.site for constant in constants if constant.site >= 0]
    if Opaque.ANY_CONSTANT in values or len(set(sites)) < len(sites) or len(sites) > _MAX_CONSTANTS:
        return values.difference(constants) | {Opaque.ANY_CONSTANT}
    if len(sites) < len(constants):  # A choice between inline constants cannot be written with labels.
        return values.difference(constant for constant in constants if constant.site < 0) | UNKNOWN
    return values


def merge_state(state: RegisterState, incoming: RegisterState) -> bool:
    """Join `incoming` into `state`. Return whether `state` changed."""
    has_changed = False
    for register in state.keys() | incoming.keys():
        old, new = state.get(register, UNKNOWN), incoming.get(register, UNKNOWN)
        if old is not new and (joined := join_values(old, new)) != old:
            state[register], has_changed = joined, True
    return has_changed
