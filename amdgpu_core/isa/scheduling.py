"""The classes with which plugins describe how lines are inserted into code."""

from collections.abc import Callable, Sequence

from amdgpu_core.isa.hazards import Instruction, Kind, Use
from amdgpu_core.support.records import Record


class AluPipeline(Record):
    """A class of ALU instructions whose results a delay instruction can wait for."""

    members: Kind
    get_latency: Callable[[Instruction], int]
    """Returns the number of cycles from an instruction's issue until another can read its result."""
    dependencies: Sequence[str]
    """The names of the dependencies on the most recent member, on the one before it, and so on."""
    counts_cycles: bool = False
    """Whether `dependencies` name waits of 1, 2 and more cycles instead."""
    covers: Sequence[int] = ()
    """The indices of the pipelines whose earlier results are ready once a result of this one is."""


class DelayModel(Record):
    """The latency model for an instruction that delays a later one until its sources are ready.

    One delay instruction has up to two *targets*: the next instruction, and one up to `max_distance` after that.
    """

    pipelines: Sequence[AluPipeline]
    """An instruction belongs to the first that matches. Only the members of a pipeline are delayed."""
    drained_by: Kind
    """The instructions after which every earlier result is ready."""
    delays: Kind
    """The delay instructions."""
    get_targets: Callable[[Instruction], Sequence[tuple[int, str]]]
    """Takes one of `delays`. Returns each target's distance from the first target, with its dependency."""
    format_delay: Callable[[Sequence[tuple[int, str]]], str]
    """The inverse of `get_targets`: returns the source line."""
    max_distance: int
    forwarded: Use | None = None
    """The reads and writes of whole register files that need no delay. Implicit operands never do."""


class LongBranch(Record):
    """The arguments of `Scheduling.expand_branch`."""

    mnemonic: str
    destination: str
    """The source text of the branch's operand."""
    label_prefix: str
    """No other label starts with it."""
    free_register: int
    """The index of the first scalar register that the code does not use."""


class Scheduling(Record):
    """The defaults describe a target without clauses, delay instructions and long branches."""

    clauses: Kind | None = None
    """The instructions that group the following ones, so that nothing may be inserted between them.

    This and `DelayModel.delays` may use only `Instruction.form`.
    """
    get_clause_length: Callable[[Instruction], int] = lambda _: 0
    """Takes one of `clauses`, and returns the number of instructions in the group."""
    combine_waits: Callable[[Sequence[str]], Sequence[str]] = lambda lines: lines
    """Takes the lines of a fix, and returns equivalent ones with as few wait instructions as possible."""
    delay_model: DelayModel | None = None
    expand_branch: Callable[[LongBranch], Sequence[str] | None] = lambda _: None
    """Returns the instructions and labels, one on each line, that replace a branch whose destination is out of range;
    or None if there are none. They must preserve every register below `free_register`, and the condition codes."""
