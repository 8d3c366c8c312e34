"""Formats the violations that the analyses find."""

from amdgpu_core.analysis.violations import (
    UNANALYZED_CODE,
    CounterViolation,
    DistanceViolation,
    MemoryViolation,
    Unknown,
    Violation,
    WaitRequirements,
)
from amdgpu_core.isa.hazards import Counter, Measure, Use
from amdgpu_core.isa.operands import Access

_ADVISORY_NOTE = "the hardware may not need it, but the rest of this code satisfies the rule, as compilers do"
_UNKNOWN_NOTES = {
    Unknown.LANES: "this is needed only if the two write the same lanes",
    Unknown.PATH: "this is needed only on a path that an earlier branch may rule out",
    Unknown.LATENCY: "the instructions in between may take long enough without it",
    Unknown.STALL: "this is needed only if a full counter does not stall the wave",
}


def format_message(violation: Violation) -> str:
    if isinstance(violation, CounterViolation):
        return _format_counter_message(violation)
    if isinstance(violation, MemoryViolation):
        return _format_memory_message(violation)
    return _format_distance_message(violation)


def get_hint_suffix(violation: Violation) -> str:
    """Return the condition under which the fix is needed, or an empty string if it always is."""
    if isinstance(violation, CounterViolation):
        return violation.queue.requires if violation.unknown is None else _UNKNOWN_NOTES[violation.unknown]
    if isinstance(violation, MemoryViolation):
        return "" if violation.is_error else "this is needed only if their addresses overlap"
    return _ADVISORY_NOTE if violation.hazard.guarded_by else violation.hazard.requires


def format_fix(requirements: WaitRequirements) -> tuple[str, ...]:
    """Return the source lines that satisfy `requirements`. Counters with the same mnemonic share a line."""
    waits: dict[str, str] = {}
    lines: list[str] = []
    for key, amount in requirements.items():
        if isinstance(key, Counter):
            waits[key.mnemonic] = f"{waits.get(key.mnemonic, key.mnemonic)} {key.operand.format(amount)}"
        else:
            lines += key.padding(amount) if isinstance(key, Measure) else key.splitlines()
    return (*waits.values(), *lines)


def _format_counter_message(violation: CounterViolation) -> str:
    producer, consumer = violation.producer, violation.consumer
    if producer is None:
        return "the function does not wait for the loads that its caller may have started"
    is_load = violation.queue.holds.access is Access.WRITE
    read_registers = violation.registers & consumer.reads if is_load else 0
    register = consumer.context.unit_map.get_first_range(read_registers or violation.registers)
    if violation.code == UNANALYZED_CODE:
        action = "continues at an unknown address" if consumer.info.is_terminator else "has an unknown register index"
        return f"{consumer.form.mnemonic} {action}, before {producer.form.mnemonic} has written {register}"
    if violation.is_at_return:
        return f"the function returns before {producer.form.mnemonic} has written {register}"
    access = f"{consumer.form.mnemonic} {'reads' if read_registers else 'overwrites'} {register}"
    return f"{access} before {producer.form.mnemonic} has {'written' if is_load else 'read'} it"


def _format_memory_message(violation: MemoryViolation) -> str:
    producer, consumer, access = violation.producer.form.mnemonic, violation.consumer, violation.access
    if access is consumer:
        return f"{consumer.form.mnemonic} accesses {violation.memory.name} before {producer} has completed"
    accessor = "an instruction" if access is None else access.form.mnemonic
    return (
        f"{producer} has not completed at {consumer.form.mnemonic}, "
        f"after which {accessor} in another wave accesses {violation.memory.name}"
    )


def _format_distance_message(violation: DistanceViolation) -> str:
    hazard, producer, consumer = violation.hazard, violation.producer, violation.consumer
    if violation.code == UNANALYZED_CODE:
        return f"the search for the hazard {hazard.code} of {producer.form.mnemonic} stops before it covers every path"
    relation = "with no wait after" if hazard.distance is None else "too soon after"
    message = f"{consumer.form.mnemonic} comes {relation} {producer.form.mnemonic}"
    if isinstance(hazard.cause, Use):
        register = consumer.context.unit_map.get_first_range(violation.registers)
        is_written = hazard.cause.access is not Access.READ and violation.registers & producer.writes
        producer_verb = "writes" if is_written else "reads"
        message = f"{message} {producer_verb} {register}"
        if isinstance(hazard.effect, Use):
            is_read = hazard.effect.access is not Access.WRITE and violation.registers & consumer.reads
            access = f"{consumer.form.mnemonic} {'reads' if is_read else 'overwrites'} {register}"
            message = f"{access} {relation} {producer.form.mnemonic} {producer_verb} it"
    if hazard.remedy:
        return message
    required = f"{violation.required_distance} {violation.measure.unit}{'s' * (violation.required_distance > 1)}"
    return f"{message}: it needs {required} between them, not {violation.actual_distance}"
