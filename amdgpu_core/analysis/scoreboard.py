"""The pending events of a queue: the operations that may not have completed.

An event's age is the minimum number of events of its queue that were issued after it. In an ordered queue, a wait for
the count n completes each event whose age is at least n, whichever other queues share the counter.
"""

from typing import Final, final

from amdgpu_core.isa.hazards import Queue
from amdgpu_core.isa.operands import Access
from amdgpu_core.support.native import Borrowed, has_common_bits, i64, no_gc

UNKNOWN_CALLER: Final = -1


@final
@no_gc
class PendingEvent:
    """Immutable, so that states can share it."""

    age: i64
    registers: int
    summary: i64
    producer_index: i64
    """In `ControlFlowGraph.instructions`, or UNKNOWN_CALLER."""


type ScoreboardState = dict[int, list[PendingEvent]]
"""The events of each non-empty queue, by queue index. The oldest is first, and their registers are disjoint.

A queue with `enabled_by` has an entry, which may be empty, wherever it may be enabled.
"""


EMPTY_STATE: ScoreboardState = {}
"""Shared, so that the solver recognizes it by identity. Like every state, it is never modified."""


def create_event(age: i64, registers: int, summary: i64, producer_index: i64) -> PendingEvent:
    event: PendingEvent = PendingEvent.__new__(PendingEvent)
    event.age, event.registers, event.summary, event.producer_index = age, registers, summary, producer_index
    return event


@final
class Scoreboard:
    """One queue's events within a block. Ages are stored minus `issued_count`, so that an issue updates no event."""

    queue: Queue
    queue_index: i64
    has_mode: bool
    """Whether instructions enable and disable the queue."""
    is_enabled: bool
    writes_registers: bool
    """Whether its events hold their destinations, as opposed to their sources."""
    is_ordered: bool
    stalls_when_full: bool
    max_count: i64
    file_mask: i64
    """The register files that its events can hold."""
    events: list[PendingEvent]
    is_shared: bool
    """Whether a state may refer to `events`, so that the list must be copied before it is modified."""
    issued_count: i64
    registers: int
    """The union of the events' registers."""
    summary: i64
    """Non-zero if there is an event."""

    def __init__(self, queue: Queue, queue_index: i64, file_mask: i64) -> None:
        self.queue_index, self.has_mode, self.is_enabled = queue_index, queue.enabled_by is not None, False
        self.queue, self.writes_registers, self.is_ordered = queue, queue.holds.access is Access.WRITE, queue.ordered
        self.stalls_when_full, self.max_count, self.file_mask = queue.counter.stalls, queue.counter.highest, file_mask
        self.issued_count, self.is_shared = 0, False
        self._set_events([])

    def load_state(self, events: list[PendingEvent]) -> None:
        """This is fast if `events` is the result of the last `save_state`, as it is along straight-line code."""
        self.issued_count, self.is_shared = 0, True
        if events is not self.events:
            self._set_events(events)

    def _set_events(self, events: list[PendingEvent]) -> None:
        self.events, self.registers, self.summary = events, 0, 0
        event: PendingEvent
        for event in events:
            self._add_registers(event)

    def _add_registers(self, event: PendingEvent) -> None:
        self.registers = self.registers | event.registers if self.summary else event.registers
        self.summary |= event.summary

    def issue_event(self, registers: int, summary: i64, producer_index: i64) -> None:
        self.issued_count += self.is_ordered
        if registers:
            if summary & self.summary and has_common_bits(registers, self.registers):
                self.release_registers(registers, summary)
            event: PendingEvent = create_event(-self.issued_count, registers, summary, producer_index)
            if self.is_shared:
                self.events, self.is_shared = self.events[:], False
            self.events.append(event)
            self._add_registers(event)
        if self.stalls_when_full and self.summary and _get_age(self.events, 0) + self.issued_count >= self.max_count:
            self.apply_wait(self.max_count)

    def release_registers(self, registers: int, summary: i64) -> None:
        remaining = []
        event: PendingEvent
        for event in self.events:
            if not (event.summary & summary and has_common_bits(event.registers, registers)):
                remaining.append(event)
            elif (overlap := event.registers & registers) != event.registers:
                remaining.append(_remove_registers(event, overlap))
        self._remove_events(remaining, self.registers & registers)

    def _remove_events(self, remaining: list[PendingEvent], released_registers: int) -> None:
        """This is faster than `_set_events`, which allocates a register mask for each event."""
        self.events, self.registers, self.summary = remaining, self.registers ^ released_registers, 0
        index: i64
        for index in range(len(remaining)):
            event: Borrowed[PendingEvent] = remaining[index]
            self.summary |= event.summary

    def apply_wait(self, count: i64) -> None:
        completed_count: i64 = 0
        while (
            completed_count < len(self.events)
            and (self.is_ordered or not count)
            and _get_age(self.events, completed_count) + self.issued_count >= count
        ):
            completed_count += 1
        self.complete_events(completed_count)

    def complete_events(self, completed_count: i64) -> None:
        """Remove the oldest events."""
        if completed_count == 1 and len(self.events) > 1:
            oldest: PendingEvent = self.events[0]
            self._remove_events(self.events[1:], oldest.registers)
        elif completed_count:
            self._set_events(self.events[completed_count:])

    def save_state(self) -> list[PendingEvent]:
        """Return the events with their absolute ages."""
        self.is_shared = True
        if self.issued_count:
            events = []
            event: PendingEvent
            for event in self.events:
                age: i64 = min(event.age + self.issued_count, self.max_count)
                events.append(create_event(age, event.registers, event.summary, event.producer_index))
            self.events, self.issued_count = events, 0
        return self.events


def join_states(current: ScoreboardState, incoming: ScoreboardState) -> ScoreboardState:
    """Return `current` itself if `incoming` adds nothing to it."""
    if not current:
        return incoming
    state = current
    for queue_index, new_events in incoming.items():
        events = current.get(queue_index)
        if events is None:
            state = {**state, queue_index: new_events}
        elif not _are_equal(events, new_events) and not _are_equal(events, merged := _merge_events(events, new_events)):
            state = {**state, queue_index: merged}
    return state


def _are_equal(left_events: list[PendingEvent], right_events: list[PendingEvent]) -> bool:
    if left_events is right_events or len(left_events) != len(right_events):
        return left_events is right_events
    index: i64
    for index in range(len(left_events)):
        left: PendingEvent = left_events[index]
        right: PendingEvent = right_events[index]
        if left.age != right.age or left.producer_index != right.producer_index:
            return False
        if left.registers is not right.registers and left.registers != right.registers:
            return False
    return True


def _merge_events(current: list[PendingEvent], incoming: list[PendingEvent]) -> list[PendingEvent]:
    """Keep the youngest event for each register. On a tie `current` takes precedence, so that loops converge."""
    merged = []
    covered: int = 0
    current_end: i64 = len(current)
    incoming_end: i64 = len(incoming)
    while current_end or incoming_end:
        is_current: bool = not incoming_end or (
            current_end > 0 and _get_age(current, current_end - 1) <= _get_age(incoming, incoming_end - 1)
        )
        event: PendingEvent = current[current_end - 1] if is_current else incoming[incoming_end - 1]
        if current_end and incoming_end and _have_same_registers(current[current_end - 1], incoming[incoming_end - 1]):
            current_end, incoming_end = current_end - 1, incoming_end - 1
            merged.append(event)  # No other event of either list has these registers.
            continue
        current_end, incoming_end = current_end - is_current, incoming_end - (not is_current)
        overlap = event.registers & covered if has_common_bits(event.registers, covered) else 0
        if overlap != event.registers:
            merged.append(_remove_registers(event, overlap) if overlap else event)
            covered |= event.registers
    merged.reverse()
    return merged


def _have_same_registers(left: PendingEvent, right: PendingEvent) -> bool:
    return left.registers is right.registers or (left.summary == right.summary and left.registers == right.registers)


def _remove_registers(event: PendingEvent, subset: int) -> PendingEvent:
    return create_event(event.age, event.registers ^ subset, event.summary, event.producer_index)


def _get_age(events: list[PendingEvent], index: i64) -> i64:
    event: Borrowed[PendingEvent] = events[index]
    return event.age
