"""What can be proven about a kernel's accesses to shared memory, from its launch and its address computations."""

from bisect import bisect_right
from collections.abc import Callable
from operator import attrgetter

from amdgpu_core.analysis.cfg import ControlFlowGraph
from amdgpu_core.analysis.machine_instruction import MEMORY_HAZARD_ROLE, MEMORY_WRITE_ROLE
from amdgpu_core.analysis.value_ranges import RangeTracker
from amdgpu_core.isa.hazards import Footprint, Interval
from amdgpu_core.isa.registers import Register
from amdgpu_core.support.records import Record

_GET_START = attrgetter("start")


class KernelLaunch(Record):
    start: int
    end: int
    """The offsets of the kernel's code."""
    entries: list[int]
    """The offsets at which a wave can start. The code after the last one is the kernel's body."""
    wave_size: int
    max_workgroup_size: int
    """0 if it is unknown."""
    workitem_id: tuple[str, int] | None
    """As in EntryState."""


class KernelContext:
    """`launches` is in offset order. Indices are into `ControlFlowGraph.instructions`."""

    def __init__(self, cfg: ControlFlowGraph, launches: list[KernelLaunch]) -> None:
        assert cfg.model.shared_memory is not None
        self._cfg, self._memory, self._launches = cfg, cfg.model.shared_memory, launches
        self._workgroup = self._track_ranges(attrgetter("max_workgroup_size"))
        self._first_wave = self._track_ranges(attrgetter("wave_size"))
        self._footprints: dict[tuple[RangeTracker, int], Footprint | None] = {}
        self._first_writes: dict[tuple[int, int], tuple[list[int], int]] = {}

    def _track_ranges(self, get_workitem_count: Callable[[KernelLaunch], int]) -> RangeTracker:
        unit_map, entry_ranges = self._cfg.model.unit_map, dict[tuple[int, int], Interval]()
        for launch in self._launches:
            if launch.workitem_id and (workitem_count := get_workitem_count(launch)):
                name, index = launch.workitem_id
                mask = unit_map.get_units(Register(file, index) for file in unit_map.files if file.name == name).mask
                entry_ranges |= {(entry, mask & -mask): (0, workitem_count - 1) for entry in launch.entries}
        return RangeTracker(self._cfg, self._memory.evaluate, entry_ranges)

    def locate_access(self, index: int, ranges: RangeTracker | None = None) -> Footprint | None:
        """Return the bytes that the instruction may access, by default in any wave."""
        ranges = ranges or self._workgroup
        if (ranges, index) not in self._footprints:
            block = self._cfg.find_block(index)
            get_bounds = ranges.bind_operands(block, index)
            self._footprints[ranges, index] = self._memory.locate(self._cfg.instructions[index], get_bounds)
        return self._footprints[ranges, index]

    def has_several_waves(self, index: int) -> bool:
        """Whether the work-group that executes the instruction may have more than one wave."""
        launch = self._find_launch(index)
        return launch is None or not 0 < launch.max_workgroup_size <= launch.wave_size

    def proves_race(self, hazard_index: int, producer_index: int, consumer_index: int, accesses: list[int]) -> bool:
        """Whether one of `accesses` must depend on the producer, or on an older operation that is also pending.

        That is so if their addresses must overlap, or if the kernel has completed no write that it could read instead.
        """
        if accesses == [consumer_index]:
            outer, inner = self.locate_access(producer_index), self.locate_access(consumer_index)
            if outer and inner and outer.is_dense and outer.start <= inner.start and inner.end <= outer.end:
                return True
        launch = self._find_launch(consumer_index)
        if launch is None or launch.entries[-1] not in self._cfg.main_blocks:
            return False
        key = hazard_index, self._cfg.main_blocks[launch.entries[-1]].start
        if key not in self._first_writes:
            self._first_writes[key] = self._find_first_writes(*key)
        writes, end = self._first_writes[key]
        if producer_index not in writes or not producer_index < consumer_index < end:
            return False
        is_ordered = self._memory.hazards[hazard_index].is_ordered
        return not is_ordered or any(self._reads_other_wave(writes, index) for index in accesses)

    def _reads_other_wave(self, writes: list[int], access_index: int) -> bool:
        """Whether the first wave's access is disjoint from its own `writes`."""
        access = self.locate_access(access_index, self._first_wave)
        return access is not None and all(
            (write := self.locate_access(index, self._first_wave))
            and (write.end <= access.start or access.end <= write.start)
            for index in writes
            if index < access_index
        )

    def _find_first_writes(self, hazard_index: int, entry_index: int) -> tuple[list[int], int]:
        """Return a kernel's first writes, and the index up to which memory can hold the data of no write."""
        queue = self._memory.hazards[hazard_index].queue
        queue_index, cause_role = self._cfg.model.queues.index(queue), MEMORY_HAZARD_ROLE << 2 * hazard_index
        writes: list[int] = []
        age = -1  # of the first write
        end_index = self._find_next_entry(entry_index)
        for index in range(entry_index, end_index):
            info = self._cfg.instructions[index].info
            is_cause, is_write = bool(info.memory_roles & cause_role), bool(info.memory_roles & MEMORY_WRITE_ROLE)
            reads_other_data = info.memory_roles & cause_role << 1 and not writes
            is_complete = any(waited == queue_index and count <= age for waited, count in info.waits)
            if is_complete or is_cause != is_write or reads_other_data or info.is_call:
                return writes, index
            writes += [index] * is_cause
            age += sum(entered == queue_index for entered, _ in info.events) if writes else 0
            if age >= queue.counter.highest:
                return writes, index
        return writes, end_index

    def _find_next_entry(self, entry_index: int) -> int:
        first = bisect_right(self._cfg.blocks, entry_index, key=_GET_START)
        blocks = map(self._cfg.blocks.__getitem__, range(first, len(self._cfg.blocks)))
        return next((block.start for block in blocks if block.is_root), len(self._cfg.instructions))

    def _find_launch(self, index: int) -> KernelLaunch | None:
        offset = self._cfg.instructions[index].offset
        position = bisect_right(self._launches, offset, key=_GET_START)
        return self._launches[position - 1] if position and offset < self._launches[position - 1].end else None
