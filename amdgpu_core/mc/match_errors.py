"""Diagnoses an unknown mnemonic, or operands that match no form. Only the error path imports this module."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import accumulate

from amdgpu_core.diagnostics import Lossy, Rejected, are_suggestions_enabled, nearest
from amdgpu_core.isa.arguments import PAIR_MARK, Pending
from amdgpu_core.isa.forms import Form
from amdgpu_core.isa.instruction_set import InstructionSet
from amdgpu_core.isa.operands import Operand
from amdgpu_core.isa.registers import UnsupportedRegisterError
from amdgpu_core.isa.targets import LLVM24, Target
from amdgpu_core.mc.match_table import MatchEntry
from amdgpu_core.mc.matcher import (
    FIRST_FATAL_STATUS,
    MATCH_BUS_OVERFLOW,
    MATCH_DUPLICATE_MODIFIER,
    MATCH_FIELD_CONFLICT,
    MATCH_INVALID_OPERAND,
    MATCH_MISSING_MODIFIER,
    MATCH_MULTIPLE_LITERALS,
    MATCH_RULE_VIOLATION,
    MATCH_TOO_FEW_OPERANDS,
    MATCH_UNKNOWN_MODIFIER,
    Matcher,
)
from amdgpu_core.mc.parsed_operand import ParsedOperand
from amdgpu_core.registry.manager import Registry, get_registry

_MAX_LISTED_TARGETS = 6
_MAX_MNEMONIC_PARTS = 16
_HINT_CACHE_SIZE = 4096
_KEYWORD_SCORE = 64
_OPERAND_COUNT_SCORE = 32


def _load_instruction_sets(registry: Registry) -> Iterator[InstructionSet]:
    """Yield the instruction set of each installed processor."""
    for target in registry.list_targets():
        if not target.generic_version:
            with contextlib.suppress(Rejected):  # a broken plugin must not hide the error that needs the hint
                yield registry.get_instruction_set(target.configured())


def _collect_from_targets(registry: Registry, get_names: Callable[[InstructionSet], Iterable[str]]) -> frozenset[str]:
    names: set[str] = set()
    for instruction_set in _load_instruction_sets(registry):
        with contextlib.suppress(Rejected):
            names.update(get_names(instruction_set))
    return frozenset(names)


def format_supporting_targets(predicate: Callable[[InstructionSet], object]) -> str:
    """Return a hint that lists the installed processors for which `predicate` is true, or "" if there are none."""
    all_targets = [target for target in get_registry().list_targets() if not target.generic_version]
    matching_targets = []
    for instruction_set in _load_instruction_sets(get_registry()):
        with contextlib.suppress(Rejected):
            if predicate(instruction_set):
                matching_targets.append(instruction_set.target)
    names = [target.name for target in matching_targets]
    if len(names) > _MAX_LISTED_TARGETS:  # abbreviate each complete generation to a range
        names = []
        for major in sorted({target.version[0] for target in matching_targets}):
            generation = [target.name for target in matching_targets if target.version[0] == major]
            is_complete = len(generation) == sum(target.version[0] == major for target in all_targets) > 2
            names += [f"{generation[0]} to {generation[-1]}"] if is_complete else generation
    return f"these targets have it: {', '.join(names)}" if names else ""


@cache
def _get_mnemonics(instruction_set: InstructionSet) -> frozenset[str]:
    return frozenset(instruction_set.list_mnemonics())


@cache
def _get_all_mnemonics(registry: Registry) -> frozenset[str]:
    return _collect_from_targets(registry, InstructionSet.list_mnemonics)


@cache
def _get_all_modifiers(registry: Registry, mnemonic: str) -> frozenset[str]:
    return _collect_from_targets(registry, lambda other: _collect_keywords(other.find_forms(mnemonic)))


@lru_cache(_HINT_CACHE_SIZE)
def _format_mnemonic_hint(mnemonic: str) -> str:
    # A query of every target takes a millisecond, so first look up the mnemonic with each possible suffix removed.
    for component in mnemonic.split(f" {PAIR_MARK} "):
        prefixes = accumulate(component.split("_", _MAX_MNEMONIC_PARTS), "{}_{}".format)
        if _get_all_mnemonics(get_registry()).isdisjoint(prefixes):
            return ""
    return format_supporting_targets(lambda other: other.find_forms(mnemonic))


@lru_cache(_HINT_CACHE_SIZE)
def _format_modifier_hint(mnemonic: str, keyword: str) -> str:
    if keyword not in _get_all_modifiers(get_registry(), mnemonic):
        return ""
    return format_supporting_targets(lambda other: keyword in _collect_keywords(other.find_forms(mnemonic)))


@lru_cache(_HINT_CACHE_SIZE)
def _format_register_hint(prefix_or_name: str, register_count: int) -> str:
    def has_register(other: InstructionSet) -> bool:
        named_register = other.named_registers.get(prefix_or_name)
        file = named_register.file if named_register else other.register_prefixes.get(prefix_or_name)
        return file is not None and file.size >= register_count

    return format_supporting_targets(has_register)


def _collect_keywords(forms: Iterable[Form]) -> set[str]:
    return {keyword for form in forms for modifier in form.shape.modifiers for keyword in modifier.keywords}


def _format_signature(form: Form) -> str:
    return form.join([operand.name for operand in form.shape.operands])


def _has_forms(target: Target, mnemonic: str) -> bool:
    return bool(get_registry().get_instruction_set(target).find_forms(mnemonic))


@lru_cache(_HINT_CACHE_SIZE)
def _format_option_hint(target: Target, mnemonic: str) -> str:
    """Return a hint that names the encodings or the switch with which `target` has `mnemonic`, or ""."""
    if target.has(LLVM24) and _has_forms(target.select_encodings(is_llvm24=False), mnemonic):
        return "LLVM 24 has dropped it for this processor, and the source uses LLVM 24's encodings"
    for switch in sorted(target.switches - target.features):
        if _has_forms(target.configured(settings={switch: True}), mnemonic):
            return f"it needs the switch {switch}, as in -mattr=+{switch}"
    return ""


def diagnose_unknown_mnemonic(instruction_set: InstructionSet, text: str) -> Rejected:
    """Return the error for a mnemonic, or a pair of them, that has no form in `instruction_set`."""
    lower_text, target = text.lower(), instruction_set.target
    mnemonic, suffix = instruction_set.split_suffix(lower_text)

    def make_error(message: str, hint: str = "") -> Rejected:
        return Rejected(message, hint, code="unsupported")

    if suffix and (forms := instruction_set.find_forms(mnemonic)):
        hint = f"it has {', '.join(dict.fromkeys(form.name for form in forms))}"
        hint = "; ".join(filter(None, [hint, _format_mnemonic_hint(lower_text)]))
        return make_error(f"{mnemonic} has no {suffix} encoding on {target.name}", hint)
    mnemonics = _get_mnemonics(instruction_set)
    for wave_size in set(target.wave_sizes) - {target.wave_size}:
        if _has_forms(target.configured(wave_size), lower_text):
            return make_error(f"{text} needs wave{wave_size}, but this is wave{target.wave_size}")
    if PAIR_MARK in lower_text:
        return make_error(f"{target.name} cannot pair these instructions: {text}", _format_mnemonic_hint(lower_text))
    if mnemonic in mnemonics and not instruction_set.find_forms(mnemonic):
        if instruction_set.can_start_pair(lower_text):
            return make_error(f"{mnemonic} cannot stand alone", f"write a second instruction after {PAIR_MARK}")
        return make_error(f"{mnemonic} can only come second on {target.name}, after {PAIR_MARK}")
    if hint := _format_mnemonic_hint(lower_text):
        return make_error(f"{target.name} has no instruction {text}", _format_option_hint(target, lower_text) or hint)
    return Rejected(f"unknown instruction or macro {text}", nearest(mnemonic, mnemonics), code="mnemonic")


class NearMiss:
    """The failed match against the form that the operands resemble most.

    `format_operand` returns the text of an operand for use in messages.
    """

    def __init__(
        self, matcher: Matcher, entries: list[MatchEntry], format_operand: Callable[[ParsedOperand], str]
    ) -> None:
        self._matcher, self._format_operand = matcher, format_operand
        self._operands = matcher.operands.get_operands()
        entry = self._find_closest_entry(entries)
        self.status = matcher.match_form(entry)
        self.form: Form = entry.form
        self.keywords = _collect_keywords([self.form])
        self._preceding_operands = self._operands[: matcher.error_operand_index]
        self.error_operand = self._find_error_operand()
        """None if the error concerns the whole instruction."""

    def _find_closest_entry(self, entries: list[MatchEntry]) -> MatchEntry:
        """Rank by shared `name:value` keywords, then by the positional operand count, then by the matched prefix."""
        closest_entry, best_score = entries[0], (-1, False)
        all_keywords = _collect_keywords(entry.form for entry in entries)
        for entry in entries:
            status = self._matcher.match_form(entry)
            if status >= FIRST_FATAL_STATUS:
                return entry
            keywords = {self._get_keyword(parsed) for parsed in self._operands if parsed.modifier_key}
            positional_count = next(
                (index for index, parsed in enumerate(self._operands) if self._get_keyword(parsed) in all_keywords),
                len(self._operands),
            )
            similarity = _KEYWORD_SCORE * len(keywords & _collect_keywords([entry.form]))
            similarity += _OPERAND_COUNT_SCORE * (positional_count == len(entry.form.shape.operands))
            score = (similarity + self._matcher.error_operand_index, status == MATCH_INVALID_OPERAND)
            if score > best_score:
                closest_entry, best_score = entry, score
        return closest_entry

    def _find_error_operand(self) -> ParsedOperand | None:
        if self.status == MATCH_RULE_VIOLATION:
            subject = self._matcher.error.subject
            return next((parsed for parsed in self._operands if self.get_operand_class(parsed).name == subject), None)
        index = self._matcher.error_operand_index
        return self._operands[index] if index < len(self._operands) else None

    def get_operand_class(self, parsed: ParsedOperand) -> Operand:
        return self.form.all_operands[parsed.operand_index]

    def _get_keyword(self, parsed: ParsedOperand) -> str:
        key = self._matcher.get_keyword_key(parsed)
        return str(self._matcher.operands.interner.contents[key]) if key else ""

    def _format_usage(self) -> str:
        return f"the form is {_format_signature(self.form)}"

    def build_error(self) -> Rejected:
        status, parsed, shape = self.status, self.error_operand, self.form.shape
        if status == MATCH_TOO_FEW_OPERANDS:
            missing = shape.operands[sum(not other.modifier_key for other in self._preceding_operands)]
            message = f"too few operands: {missing.name} is missing ({missing.describe()})"
            return _make_operand_error(message, self._format_usage())
        if status == MATCH_MISSING_MODIFIER:
            present = set(map(self.get_operand_class, self._operands))
            missing = next(operand for operand in shape.modifiers if operand.default is None and operand not in present)
            message = f"{self.form.name} needs the modifier {missing.name}"
            return _make_operand_error(message, f"write {missing.describe()}")
        if status == MATCH_RULE_VIOLATION or parsed is None:
            rule_error: Rejected = self._matcher.error
            return rule_error
        if status == MATCH_UNKNOWN_MODIFIER:
            return self._diagnose_unknown_modifier(parsed)
        text = self._format_operand(parsed)
        if status == MATCH_DUPLICATE_MODIFIER:
            earlier = next(other for other in self._preceding_operands if other.operand_index == parsed.operand_index)
            message = f"{text} repeats or replaces {self._format_operand(earlier)}"
            return _make_operand_error(message, "keep one of them")
        if status == MATCH_FIELD_CONFLICT:
            mask = self.get_operand_class(parsed).mask
            overlapping = [other for other in self._preceding_operands if self.get_operand_class(other).mask & mask]
            message = f"{text} contradicts {' and '.join(map(self._format_operand, overlapping))}"
            return Lossy(message, "they share a field of the encoding, so they have to agree")
        if status == MATCH_MULTIPLE_LITERALS:
            earlier = next(other for other in self._preceding_operands if other.encoded.literal_size)
            message = f"an instruction holds one literal, but this has {self._format_operand(earlier)} and {text}"
            return Lossy(message, "move one of them to a register first")
        if status == MATCH_BUS_OVERFLOW and shape.bus:
            values = [self._format_operand(other) for other in self._preceding_operands if other.encoded.bus_key]
            values += [text, *(f"an implicit {name}" for name in shape.reads[: len(shape.bus.taken)])]
            capacity = f"{shape.bus.capacity} value{'s' * (shape.bus.capacity != 1)}"
            message = f"the {shape.bus.name} carries {capacity}, not {' and '.join(values)}"
            return _make_operand_error(message, shape.bus.hint)
        return self._diagnose_invalid_operand(text)

    def _diagnose_invalid_operand(self, text: str) -> Rejected:
        """Return a copy of the operand class's error, which is cached and shared."""
        error: Rejected = self._matcher.error
        message, hint = error.message.replace(str(Pending()), text), error.hint
        if isinstance(error, UnsupportedRegisterError) and are_suggestions_enabled():
            register = error.register
            name = register.file.prefixes[0] if register.file.prefixes else str(register)
            hint = "; ".join(filter(None, [hint, _format_register_hint(name, register.first + register.width)]))
        if error.code == Rejected.code:
            return _make_operand_error(message, hint)
        return (Lossy if isinstance(error, Lossy) else Rejected)(message, hint, code=error.code)

    def _diagnose_unknown_modifier(self, parsed: ParsedOperand) -> Rejected:
        keyword, form = self._get_keyword(parsed), self.form
        if not keyword or (parsed.is_register and not parsed.modifier_key):
            message = f"too many operands: {form.name} takes {len(form.shape.operands)}"
            return _make_operand_error(message, self._format_usage())
        instruction_set: InstructionSet = self._matcher.operands.match_table.instruction_set
        forms = instruction_set.find_forms(form.mnemonic)
        if other_form := next((other for other in forms if keyword in _collect_keywords([other])), None):
            message = f"{keyword} cannot go with these operands or this encoding"
            return _make_operand_error(message, f"it belongs to {_format_signature(other_form)}")
        if hint := _format_modifier_hint(form.mnemonic, keyword):
            message = f"{form.mnemonic} has no modifier {keyword} on {instruction_set.target.name}"
            return Rejected(message, hint, code="unsupported")
        names = ", ".join(modifier.name for modifier in form.shape.modifiers)
        hint = nearest(keyword, _collect_keywords(forms)) or (f"it takes {names}" if names else self._format_usage())
        return _make_operand_error(f"{form.name} has no modifier {keyword}", hint)


def _make_operand_error(message: str, hint: str) -> Rejected:
    return Rejected(message, hint, code="operand")
