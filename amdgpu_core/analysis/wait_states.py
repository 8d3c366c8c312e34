"""Finds the consumers of hazards that are too close to their producers."""

from amdgpu_core.analysis.cfg import ControlFlowGraph
from amdgpu_core.analysis.hazard_search import HazardMatch, HazardSearch, run_searches
from amdgpu_core.analysis.priming import compute_primed_registers
from amdgpu_core.analysis.violations import UNANALYZED_CODE, DistanceViolation, SuppressionCheck
from amdgpu_core.isa.hazards import Measure

_MIN_GUARDED_COUNT = 16
"""An advisory hazard is reported only if more than this many occurrences in the section are already guarded. Fewer may
be guarded by coincidence, or by a single macro."""


def _create_searches(cfg: ControlFlowGraph) -> list[HazardSearch]:
    """Create a search for each hazard whose producer, consumer and `across` kind, if any, occur in the code."""
    consumed = activated = 0
    for info in cfg.infos:
        consumed, activated = consumed | info.consumed_hazards, activated | info.activated_hazards
    produced = {hazard_info.hazard_index for info in cfg.infos for hazard_info in info.produced_hazards}
    # An advisory hazard is reported only where most occurrences are guarded.
    guarded_codes = {
        hazard.code
        for index, hazard in enumerate(cfg.model.hazards)
        if hazard.guarded_by and any(info.hazards[index].is_guard for info in cfg.infos)
    }
    primed_registers: dict[int, list[int]] = {}  # by `id`: a Priming may contain lists, and so be unhashable
    searches = []
    for index, hazard in enumerate(cfg.model.hazards):
        if hazard.guarded_by and hazard.code not in guarded_codes:
            continue
        if index in produced and consumed >> index & 1 and (hazard.across is None or activated >> index & 1):
            if hazard.primed and id(hazard.primed) not in primed_registers:
                primed_registers[id(hazard.primed)] = compute_primed_registers(cfg, index, hazard.primed)
            searches.append(HazardSearch(cfg, index, primed_registers.get(id(hazard.primed)), False))
    return searches


def _find_matches(cfg: ControlFlowGraph) -> list[HazardMatch]:
    searches = _create_searches(cfg)
    run_searches(cfg, searches)
    matches: list[HazardMatch] = []
    advisory_searches: dict[str, list[HazardSearch]] = {}
    for search in searches:
        hazard = cfg.model.hazards[search.hazard_index]
        if hazard.guarded_by:
            advisory_searches.setdefault(hazard.code, []).append(search)
        else:
            matches += search.matches
    for group in advisory_searches.values():
        matches += _filter_advisory_matches(cfg, group)
    return matches


def _filter_advisory_matches(cfg: ControlFlowGraph, searches: list[HazardSearch]) -> list[HazardMatch]:
    """Return the matches of `searches`, which have one code, if most occurrences of that code are guarded."""
    matches = [match for search in searches for match in search.matches]
    if not matches:
        return []
    unguarded = [HazardSearch(cfg, search.hazard_index, search.primed_registers, True) for search in searches]
    run_searches(cfg, unguarded)
    guarded_count = sum(len(search.matches) for search in unguarded) - len(matches)
    return matches if guarded_count > max(len(matches), _MIN_GUARDED_COUNT) else []


def find_distance_violations(cfg: ControlFlowGraph, is_suppressed: SuppressionCheck) -> list[DistanceViolation]:
    """Return the violations in instruction order.

    An error's requirements assume that the earlier errors are fixed, and a warning's that the earlier warnings are too.
    """

    def get_sort_key(match: HazardMatch) -> tuple[int, bool, int, int]:
        is_warning = not cfg.model.hazards[match.hazard_index].is_error
        return match.consumer_index, is_warning, -match.missing_distance, -match.producer_index

    violations = []
    insertions_by_key: dict[Measure | str, list[tuple[int, int, bool]]] = {}
    for match in sorted(_find_matches(cfg), key=get_sort_key):
        hazard = cfg.model.hazards[match.hazard_index]
        measure = hazard.measure or cfg.model.execution.wait_states
        key, amount = (hazard.remedy, 1) if hazard.remedy else (measure, match.missing_distance)
        insertions = insertions_by_key.setdefault(key, [])
        for index, inserted_amount, is_error in reversed(insertions):
            if index < match.range_start or amount <= 0:
                break
            amount -= inserted_amount if is_error or not hazard.is_error else 0
        producer, consumer = cfg.instructions[match.producer_index], cfg.instructions[match.consumer_index]
        code = UNANALYZED_CODE if match.is_unanalyzed else hazard.code
        if amount > 0 and not (
            is_suppressed(hazard.code, producer.offset, consumer.offset)
            or (match.is_unanalyzed and is_suppressed(code, producer.offset, consumer.offset))
        ):
            insertions.append((match.consumer_index, amount, hazard.is_error))
            required = producer.info.hazards[match.hazard_index].required_distance
            actual = required - match.missing_distance
            details = match.registers, hazard, measure, required, actual, hazard.is_error
            violations.append(DistanceViolation(code, producer, consumer, {key: amount}, *details))
    return violations
