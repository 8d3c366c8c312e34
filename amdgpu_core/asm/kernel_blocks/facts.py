"""The properties of a source's kernel blocks that one pass collects for the next."""

from collections.abc import Mapping

from amdgpu_core.support.records import Record

type RegisterMasks = Mapping[str, int]
"""By register file name: a bit for each register."""


class KernelFacts(Record):
    numbered_registers: RegisterMasks = frozendict()
    entry_names: frozenset[str] = frozenset()
    """The entry registers that the block uses."""
    settings: Mapping[str, int] = frozendict()
    has_arguments: bool = False
    has_lds: bool = False


class BlockFacts(Record):
    kernels: tuple[KernelFacts, ...] = ()
    excluded_registers: RegisterMasks = frozendict()
    """The registers that a name outside the blocks cannot get."""
    symbol_names: frozenset[str] = frozenset()
    """The names of entry registers that the source defines as symbols."""
