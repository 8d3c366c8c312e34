"""With XNACK enabled, the hardware replays a whole clause of memory instructions after a page fault."""

from collections.abc import Iterable, Iterator

from amdgpu_core.plugin import XNACK, Hazard, Instruction, Kind, Target

from .kinds import ALL_FILES, LOAD, NOP

XNACK_HINT = "or, if the code never runs with XNACK, say so with :xnack- in the target"
_CLAUSE_WINDOW = 5
"""Compilers look back only this many instructions in a clause, so their output may have conflicts beyond it."""


def may_replay(target: Target) -> bool:
    return XNACK.name in target.switches and target.setting(XNACK) is not False


def _has_earlier_result(producer: Instruction, between: Iterable[Instruction], consumer: Instruction) -> bool:
    return bool(producer.writes) or any(instruction.writes for instruction in between)


def _has_self_overwrite(producer: Instruction, between: Iterable[Instruction], consumer: Instruction) -> bool:
    """Overwriting its own source is safe only for an instruction that is alone in its clause."""
    return producer.overwrites_input or (consumer.overwrites_input and bool(producer.writes))


def _has_replay_overwrite(producer: Instruction, between: Iterable[Instruction], consumer: Instruction) -> bool:
    """A load of half a register is idempotent, so its read of the destination does not count."""
    return _has_self_overwrite(producer, between, consumer) and any(
        instruction.writes & (instruction.sources if LOAD.holds(instruction) else instruction.reads)
        for instruction in (producer, consumer)
    )


def build_clause_hazards(target: Target, member: Kind) -> Iterator[Hazard]:
    """A clause is a sequence of `member` instructions. None may overwrite a register that a replay would read."""
    if may_replay(target):
        base = Hazard("xnack-clause", member, member, 1, until=~member, remedy="s_nop 0", requires=XNACK_HINT)
        base = base._replace(is_error=target.setting(XNACK) is True)
        yield base._replace(only_if=_has_replay_overwrite)
        yield base._replace(
            code="xnack-clause-habit",
            only_if=_has_self_overwrite,
            guarded_by=NOP,
            is_error=False,
        )
        yield base._replace(
            cause=member.reads(*ALL_FILES),
            effect=member.writes(*ALL_FILES),
            distance=_CLAUSE_WINDOW,
            only_if=_has_earlier_result,
        )
