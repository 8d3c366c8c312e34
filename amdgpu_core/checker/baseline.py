"""Removes the findings that an earlier version of the code has too.

Two findings are the same if they have the same processor, kernel, code, severity, and mnemonics and registers in
both instructions. Offsets, lines and constants do not count. Each earlier finding matches one later finding at most.
"""

import re
from collections.abc import Callable, Hashable, Iterable

from amdgpu_core.checker.findings import Occurrence, Site

_CONSTANT = re.compile(r"\[[\d:]+\]| \w+:\S+|(?<![\w.])-?\d[\w.]*")
_SETTING_VALUE = re.compile(r": \S.* is \d+$")
"""A source states a register count, but its descriptor keeps only the rounded one."""


def _normalize_instruction(site: Site | None) -> str:
    text = site.instruction if site else ""
    return _CONSTANT.sub(lambda match: match[0] if match[0].startswith("[") else "", text)


def _get_signature(occurrence: Occurrence) -> Hashable:
    finding = occurrence.finding
    if finding.code.startswith("kernel-") and finding.code not in ("kernel-end", "kernel-padding"):
        details = _SETTING_VALUE.sub("", finding.message), ""  # Its location differs in a source and a binary.
        return occurrence.processor, finding.code, finding.severity, details
    if finding.effect.instruction:
        details = _normalize_instruction(finding.effect), _normalize_instruction(finding.cause)
    else:
        details = finding.message, ""
    return occurrence.processor, finding.code, finding.severity, details


def remove_baseline(
    occurrences: list[Occurrence], baseline: Iterable[Occurrence], function_names: set[str]
) -> list[Occurrence]:
    """`function_names` are those of the later file. The findings of a function that it lacks may be in any other."""

    def get_function(occurrence: Occurrence) -> str:
        return "" if occurrence.finding.code.startswith("kernel-") else occurrence.finding.effect.function

    def get_renamed_key(occurrence: Occurrence) -> Hashable:
        return get_function(occurrence) in shared_names and get_function(occurrence)

    earlier = [(_get_signature(occurrence), occurrence) for occurrence in baseline]
    later = [(_get_signature(occurrence), occurrence) for occurrence in occurrences]
    shared_names = function_names & {get_function(occurrence) for _, occurrence in earlier}
    # Of several equal findings, those with unchanged code around them are the earlier ones.
    key_functions: list[Callable[[Occurrence], Hashable]] = [
        lambda occurrence: (get_function(occurrence), occurrence.context),
        lambda occurrence: (get_function(occurrence), occurrence.context[0]),
        lambda occurrence: (get_function(occurrence), occurrence.context[1]),
        get_function,
        get_renamed_key,
    ]
    for get_key in key_functions:
        candidates: dict[Hashable, list[tuple[Hashable, Occurrence]]] = {}
        for signature, occurrence in earlier:
            candidates.setdefault((signature, get_key(occurrence)), []).append((signature, occurrence))
        unmatched = []
        for signature, occurrence in later:
            if matches := candidates.get((signature, get_key(occurrence))):
                matches.pop()
            else:
                unmatched.append((signature, occurrence))
        earlier, later = [item for items in candidates.values() for item in items], unmatched
    return [occurrence for _, occurrence in later]
