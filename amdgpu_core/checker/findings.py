"""Findings: violations with their locations in a source or a code object."""

from collections.abc import Callable, Iterable
from typing import Any
lazy import re

from amdgpu_core.analysis.violations import Violation, WaitRequirements, merge_requirements
from amdgpu_core.checker.messages import format_fix, format_message, get_hint_suffix
from amdgpu_core.diagnostics import Diagnostic, Location, Note
from amdgpu_core.support.records import Record

_WAIVER = r"(?i)\bamdgpu:\s*allow\b(?:\s*\(([^)]*))?"
REGISTERS_CODE = "kernel-registers"


def _allows_code(line: str, code: str) -> bool:
    if "amdgpu:" not in line.lower():  # This avoids importing `re` for a source without waivers.
        return False
    waivers = (match[1] for match in re.finditer(_WAIVER, line))
    return any(codes is None or code in codes.lower().replace(",", " ").split() for codes in waivers)


class Site(Record):
    """The location of an instruction. In a code object, `location` has only the file name."""

    location: Location
    instruction: str
    function: str
    """The enclosing kernel or function, or else the section."""
    offset: int
    """In bytes, from the start of `function`; -1 if the finding is not about an instruction."""
    chain: tuple[Note, ...] = ()
    """The stack of macro calls and includes, innermost first."""

    @property
    def display_location(self) -> Location:
        if self.location.line or self.offset < 0:
            return self.location
        address = f"{self.location.file}:{self.function}+{self.offset:#x}"
        return Location(address, 0, 1, len(self.instruction), self.instruction)

    def has_waiver(self, code: str) -> bool:
        """Whether a comment on its line, or on a line in `chain`, allows the findings with this code."""
        return _allows_code(self.location.text, code) or (
            bool(self.chain) and any(_allows_code(note.location.text, code) for note in self.chain)
        )

    def as_json(self) -> dict[str, Any]:
        chain = [{**_serialize_location(note.location), "message": note.message} for note in self.chain]
        address = {
            "function": self.function or None,
            "offset": None if self.offset < 0 else self.offset,
            "instruction": self.instruction or None,
        }
        return {**_serialize_location(self.location), **address, "chain": chain}


class Finding(Record):
    code: str
    message: str
    effect: Site
    """The consumer: the instruction that may compute a wrong result."""
    cause: Site | None
    """The producer that it has to wait for, or None if that is in the caller."""
    remedy: tuple[str, ...]
    """The weakest fix, as lines to insert before `effect`."""
    instances: int = 1
    """The number of instructions that it covers, if a macro or repeat block expands its line several times."""
    requires: str = ""
    """The condition under which the fix is needed, if there is one."""
    severity: str = "error"
    """`error` or `warning`."""
    advice: str = ""
    """The hint of a finding that has no `remedy`."""

    @property
    def diagnostic(self) -> Diagnostic:
        lines = ", ".join(f"`{line}`" for line in self.remedy)
        hint = f"put {lines} before it{'; ' + self.requires if self.requires else ''}" if lines else self.advice
        notes = list(self.effect.chain)
        if self.instances > 1:
            scope = "the remedy covers all" if lines else "this is the first of"
            notes.append(Note(self.effect.location, f"{scope} {self.instances} findings at this line"))
        if self.cause:
            notes += [Note(self.cause.display_location, f"the cause is {self.cause.instruction}"), *self.cause.chain]
        return Diagnostic(self.severity, self.code, self.message, self.effect.display_location, hint, tuple(notes))

    def as_json(self) -> dict[str, Any]:
        cause = self.cause and self.cause.as_json()
        details = {**self.effect.as_json(), "cause": cause, "remedy": list(self.remedy), "instances": self.instances}
        return {**diagnostic_as_json(self.diagnostic), **details}

    def __str__(self) -> str:
        return str(self.diagnostic)


def _serialize_location(location: Location) -> dict[str, Any]:
    columns = {"column": location.column or None, "end_column": location.column + location.length or None}
    return {"file": location.file, "line": location.line or None, **columns}


def diagnostic_as_json(diagnostic: Diagnostic) -> dict[str, Any]:
    severity, code, message, location, hint, _ = diagnostic
    return {"severity": severity, "code": code, "message": message, "hint": hint, **_serialize_location(location)}


class Occurrence(Record):
    """A finding at one instruction, before those of a source line are merged."""

    finding: Finding
    processor: str
    offset: int = -1
    """In the file's CodeImage."""
    context: tuple[bytes, bytes] = (b"", b"")
    """The code before and from `offset`."""
    requirements: WaitRequirements | None = None
    """If the finding has a remedy that can be merged with another."""


def describe_violation(violation: Violation, consumer_site: Site, producer_site: Site | None) -> Finding:
    message, fix = format_message(violation), format_fix(violation.requirements)
    severity = "error" if violation.is_error else "warning"
    return Finding(violation.code, message, consumer_site, producer_site, fix, 1, get_hint_suffix(violation), severity)


def merge_occurrences(occurrences: Iterable[Occurrence], get_site_key: Callable[[Site], object]) -> list[Occurrence]:
    """Merge those with the same site key, code and severity, into one whose fix covers them all."""
    groups: dict[object, list[Occurrence]] = {}
    for occurrence in occurrences:
        finding = occurrence.finding
        site_key = finding if finding.effect.offset < 0 else get_site_key(finding.effect)
        groups.setdefault((finding.code, finding.severity, site_key), []).append(occurrence)
    return [_merge_group(group) if len(group) > 1 else group[0] for group in groups.values()]


def _merge_group(group: list[Occurrence]) -> Occurrence:
    """The message and the sites are those of the last occurrence that strengthens the fix."""
    selected, requirements = group[0], group[0].requirements or {}
    for candidate in group[1:]:
        if (merged := merge_requirements(requirements, candidate.requirements or {})) != requirements:
            selected, requirements = candidate, merged
    instance_count = len({occurrence.offset for occurrence in group})
    remedy = format_fix(requirements) if requirements else selected.finding.remedy
    finding = selected.finding._replace(remedy=remedy, instances=instance_count)
    return selected._replace(finding=finding, requirements=requirements)


def build_findings(occurrences: Iterable[Occurrence]) -> list[Finding]:
    """Return one finding for each line, code and severity."""
    return [merged.finding for merged in merge_occurrences(occurrences, lambda site: site.display_location[:2])]
