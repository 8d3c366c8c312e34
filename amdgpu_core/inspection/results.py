"""The result of `analyze`, which is also its JSON. A register file is a key such as `vgpr`, `agpr` or `sgpr`."""

from typing import Any, NotRequired, TypedDict

type RegisterRanges = tuple[tuple[int, int], ...]
"""The first and last index of each range of registers."""


class InstructionAnalysis(TypedDict):
    """An instruction, and the registers just before it."""

    offset: int
    """In bytes, from the kernel's first instruction."""
    text: str
    file: str
    line: int | None
    """None in a binary."""
    call_line: int | None
    """The line of the outermost macro call, repeat or include that it comes from."""
    live: dict[str, RegisterRanges]
    free: dict[str, RegisterRanges]
    """The available registers that are not live."""
    live_special: tuple[str, ...]
    """The live registers of the other files, if the kernel writes that file."""


class LoopAnalysis(TypedDict):
    """The counts include the nested loops, and exclude the code that the loop calls."""

    offset: int
    line: int | None
    """With `offset`, the location of the loop header."""
    parent: int | None
    """The index of the enclosing loop."""
    depth: int
    instruction_count: int
    mix: dict[str, int]
    max_live: dict[str, int]


class BlockAnalysis(TypedDict):
    start: int
    end: int
    """Its range in the kernel's `instructions`."""
    successors: list[int]
    loop: int | None
    """The index of the innermost loop that contains it."""


class OccupancyStep(TypedDict):
    """What the next higher occupancy requires. The keys are `vgprs`, which includes any AGPRs, and `sgprs`."""

    occupancy: int
    limits: dict[str, int]
    """The largest allocations that permit it, for the resources that exceed them."""
    excess: dict[str, int]
    """The current allocations minus `limits`."""


class KernelAnalysis(TypedDict):
    """One kernel. It covers the instructions that its entry reaches, in offset order."""

    index: int
    target: str
    name: str
    demangled_name: str
    is_complete: bool
    """False if control may continue in code that cannot be found or decoded."""
    instruction_count: int
    mix: dict[str, int]
    prefixes: dict[str, str]
    """The prefix of each file's register names."""
    available: dict[str, int]
    """The number of registers that the descriptor provides. Without a descriptor, it equals `used`."""
    used: dict[str, int]
    """The highest register index in the code, plus 1."""
    max_live: dict[str, int]
    peaks: dict[str, InstructionAnalysis]
    """The first instruction with `max_live`, for each file in which that is not 0."""
    occupancy: int | None
    occupancy_limits: dict[str, int]
    next_occupancy: OccupancyStep | None
    """None if fewer registers cannot raise it."""
    loops: list[LoopAnalysis]
    """In offset order, but with each loop before those that it contains."""
    offsets: list[int]
    live_counts: dict[str, list[int]]
    """One item for each instruction."""
    instructions: NotRequired[list[InstructionAnalysis]]
    blocks: NotRequired[list[BlockAnalysis]]
    findings: NotRequired[list[dict[str, Any]]]
    """As `check --json` prints them, with the index of the instruction as `instruction_index`."""
