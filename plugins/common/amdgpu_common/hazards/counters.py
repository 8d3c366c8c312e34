"""Builders for the wait counters, and for the queues that several generations have."""

from collections.abc import Iterator, Mapping
from functools import cache

from amdgpu_common.operands.immediates import SIMM16
from amdgpu_common.operands.waitcnt import CounterFields
from amdgpu_core.plugin import NOTHING, Counter, Field, Form, Instruction, Kind, LaneSwitch, Queue, Record, bits, named

from .kinds import (
    EXPORT,
    FLAT,
    GDS,
    LDS,
    MESSAGE,
    PARAMETER_LOAD,
    RAY,
    SAMPLE,
    SCALAR_FILES,
    SMEM,
    VECTOR_FILES,
    VMEM,
)

_WAIT_IDLE = named("s_wait_idle")
_FLAT_HINT = "a flat instruction needs this only if its address can be in LDS"
_EXPORT_TARGET = bits(9, 4)
_EXPORT_TYPES = (range(12), range(12, 20), range(20, 21), range(21, 32), range(32, 64))
"""The targets of colors and depth, positions, primitive data, dual-source blends, and parameters."""

LANE_SWITCH = LaneSwitch(
    named(
        *(
            f"s_{operation}_b{width}"
            for operation in ("xor", "not", "andn2_saveexec", "and_not1_saveexec", "andn2_wrexec", "and_not1_wrexec")
            for width in (32, 64)
        )
    ).writing("exec")
)


@cache
def _get_counter_fields(form: Form) -> Mapping[str, Field]:
    return next((operand.counters for operand in form.shape.operands if isinstance(operand, CounterFields)), {})


_HAS_COUNTER_FIELDS = Kind(lambda instruction: _get_counter_fields(instruction.form))


def _get_wait_count(instruction: Instruction, counter_name: str) -> int | None:
    """Return one counter's value in an operand such as that of `s_waitcnt`."""
    fields = _get_counter_fields(instruction.form)
    return instruction.field(fields[counter_name]) if counter_name in fields else None


def match_zero_wait(*counter_names: str) -> Kind:
    """Match the instructions that wait for all these counters to reach 0."""
    are_zero = Kind(lambda instruction: all(_get_wait_count(instruction, name) == 0 for name in counter_names))
    return _WAIT_IDLE | (_HAS_COUNTER_FIELDS & are_zero)


def build_counter(
    name: str, max_count: int, mnemonic: str, operand: str, fields: Mapping[Kind, Field], *, stalls: bool = True
) -> Counter:
    """`fields` locates the count in the instructions that wait for it without a CounterFields operand."""

    def get_count(instruction: Instruction) -> int | None:
        for kind, field in fields.items():
            if kind.holds(instruction):
                return instruction.field(field)
        return 0 if _WAIT_IDLE.holds(instruction) else _get_wait_count(instruction, name)

    return Counter(max_count, get_count, mnemonic, operand, stalls)


class WaitcntCounters(Record):
    """The three counters of `s_waitcnt`."""

    vm: Counter
    lgkm: Counter
    exp: Counter


def build_waitcnt_counters(
    *,
    max_vmcnt: int,
    max_lgkmcnt: int,
    max_expcnt: int,
    expcnt_fields: Mapping[Kind, Field] = frozendict(),
    vmcnt_stalls: bool = True,
) -> WaitcntCounters:
    """`expcnt_fields` locates the count in any other instructions that wait for `expcnt`."""

    def build_member(name: str, max_count: int, fields: Mapping[Kind, Field]) -> Counter:
        all_fields = {named(f"s_waitcnt_{name}"): SIMM16, **fields}
        return build_counter(name, max_count, "s_waitcnt", f"{name}({{}})", all_fields)

    return WaitcntCounters(
        build_member("vmcnt", max_vmcnt, {})._replace(stalls=vmcnt_stalls),
        build_member("lgkmcnt", max_lgkmcnt, {}),
        build_member("expcnt", max_expcnt, expcnt_fields),
    )


def build_vmem_queue(counter: Counter, members: Kind) -> Queue:
    """Loads, samples and ray tests decrement `counter` in order, but write registers in order only within a class."""
    classes = [VMEM & ~SAMPLE & ~RAY & ~FLAT, SAMPLE, RAY]
    return Queue(counter, members.writes(*VECTOR_FILES), successors=classes, inherited=True)


def build_lds_queue(counter: Counter, advanced_by: Kind = NOTHING) -> Queue:
    members = LDS & ~named("ds_atomic_async_barrier_arrive_b64")  # that one has another counter
    return Queue(
        counter, members.writes(*VECTOR_FILES), successors=[LDS | FLAT], inherited=True, advanced_by=advanced_by
    )


def build_flat_queue(counter: Counter) -> Queue:
    """A flat instruction whose address is in LDS. Most are in global memory, where another queue suffices."""
    return Queue(counter, FLAT.writes(*VECTOR_FILES), requires=_FLAT_HINT, is_error=False, only_with=FLAT)


def build_lds_and_flat_queues(counter: Counter) -> Iterator[Queue]:
    """From gfx10, the LDS part of a flat instruction is in order with LDS instructions."""
    yield build_lds_queue(counter, advanced_by=FLAT)
    yield build_flat_queue(counter)._replace(advanced_by=LDS, successors=[LDS | FLAT])


def build_smem_queue(counter: Counter) -> Queue:
    return Queue(counter, (SMEM | MESSAGE).writes(*SCALAR_FILES), ordered=False, inherited=True)


def build_gds_queues(counters: WaitcntCounters) -> Iterator[Queue]:
    yield Queue(counters.lgkm, GDS.writes(*VECTOR_FILES), successors=[GDS])
    yield Queue(counters.exp, GDS.reads(*VECTOR_FILES, unnamed=["exec"]), implied_by=[counters.lgkm])


def _match_export_targets(targets: range) -> Kind:
    return EXPORT & Kind(lambda instruction: instruction.field(_EXPORT_TARGET) in targets)


def build_export_queues(counter: Counter) -> Iterator[Queue]:
    """An export reads its data and EXEC only after it has been granted the export bus, in order within its type."""
    for targets in _EXPORT_TYPES:
        yield Queue(counter, _match_export_targets(targets).reads(*VECTOR_FILES, unnamed=["exec"]))


def build_parameter_load_queue(counter: Counter) -> Queue:
    return Queue(counter, PARAMETER_LOAD.writes(*VECTOR_FILES), successors=[PARAMETER_LOAD])
