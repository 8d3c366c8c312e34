"""The results of the wait-counter and wait-state analyses."""

import enum
from collections.abc import Callable

from amdgpu_core.isa.hazards import Counter, Hazard, Measure, Queue, SharedMemory
from amdgpu_core.support.records import Record

# Lazy, because the extension that contains that module imports this one.
lazy from amdgpu_core.analysis.machine_instruction import MachineInstruction

UNANALYZED_CODE = "unanalyzed"

type WaitRequirements = dict[Counter | Measure | str, int]
"""What must be inserted before a consumer: the count to wait for by Counter, the distance to add by Measure, and 1 for
each `Hazard.remedy`."""

type SuppressionCheck = Callable[[str, int | None, int], bool]
"""Takes a violation's code and the offsets of its producer and consumer, and returns whether to ignore it."""


class Unknown(enum.Enum):
    """What a violation depends on, so that it is only a warning."""

    LANES = enum.auto()
    PATH = enum.auto()
    LATENCY = enum.auto()
    STALL = enum.auto()


class CounterViolation(Record):
    """An access to registers that a pending event holds."""

    code: str
    producer: MachineInstruction | None
    """None for an instruction in an unknown caller."""
    consumer: MachineInstruction
    requirements: WaitRequirements
    registers: int
    queue: Queue
    is_at_return: bool
    """Whether `consumer` counts as a read of registers that it does not name: a return, or an unanalyzed access."""
    is_error: bool = True
    unknown: Unknown | None = None


class DistanceViolation(Record):
    """A consumer that is too close to its producer."""

    code: str
    producer: MachineInstruction
    consumer: MachineInstruction
    requirements: WaitRequirements
    registers: int
    hazard: Hazard
    measure: Measure
    required_distance: int
    actual_distance: int
    is_error: bool = True


class MemoryViolation(Record):
    """An access to shared memory that may overtake a pending operation."""

    code: str
    producer: MachineInstruction
    consumer: MachineInstruction
    """The access, or the barrier that another wave passes before it."""
    requirements: WaitRequirements
    memory: SharedMemory
    access: MachineInstruction | None
    """None if it may be in a caller, or the search for it was cut off."""
    is_error: bool


type Violation = CounterViolation | DistanceViolation | MemoryViolation


def merge_requirements(first: WaitRequirements, second: WaitRequirements) -> WaitRequirements:
    """Return the weakest requirements that satisfy both."""
    merged = dict(first)
    for key, amount in second.items():
        merged[key] = (min if isinstance(key, Counter) else max)(amount, merged.get(key, amount))
    return merged
