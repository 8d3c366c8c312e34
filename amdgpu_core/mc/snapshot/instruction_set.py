"""The InstructionSet of a plain assembly, read from a snapshot."""

import marshal
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Any

from amdgpu_core.diagnostics import Lossy, Rejected
from amdgpu_core.isa.registers import RegisterFile, index_register_names
from amdgpu_core.isa.targets import Target
from amdgpu_core.mc.match_table import (
    BoundConstraint,
    EncodedOperand,
    MatchEntry,
    MatchTable,
    OperandEncoder,
    OperandListMatcher,
)
from amdgpu_core.mc.snapshot.records import Locator, Snapshot, StoredObject, StoredShape
from amdgpu_core.registry.manager import get_registry
from amdgpu_core.registry.target_cache import TargetCache
lazy from amdgpu_core.isa.descriptors import DescriptorLayout
lazy from amdgpu_core.isa.instruction_set import InstructionSet
lazy from amdgpu_core.mc.snapshot.writer import SnapshotWriter, create_snapshot

_SNAPSHOTS_KEY = ("snapshots",)
"""The key of the snapshots in `TargetCache.values`, where a string key is a target ID."""
_MAX_STORED_BYTES = 640 << 10
"""The limit on the total size of one processor's snapshots, since every run reads all of them."""


class Proxy:
    """A substitute for a plugin's object. It has the stored `attributes`, and loads the original to get any other."""

    def __init__(self, attributes: dict[str, Any], load_original: Callable[[], Any]) -> None:
        self.__dict__ = attributes
        self.load_original = load_original

    def __getattr__(self, name: str) -> Any:
        return getattr(self.load_original(), name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # for `isinstance`
        return type(self.load_original())


class _FunctionProxy(Proxy):
    def __call__(self, *arguments: int) -> Any:
        return self.load_original()(*arguments)

    @property
    def __wrapped__(self) -> Any:  # for `inspect.signature`
        return self.load_original()


class CachedInstructionSet:
    """Any attribute that it does not define is that of the plugins' InstructionSet."""

    def __init__(self, target: Target, target_cache: TargetCache) -> None:
        self.target = target
        self._original: InstructionSet | None = None
        self.missed_mnemonics: set[str] = set()
        self._shapes: dict[int, Proxy] = {}
        self._objects: dict[int, Proxy] = {}
        self._originals: dict[Locator, Any] = {}
        stored = target_cache.values.get(_SNAPSHOTS_KEY, {}).get(tuple(target))
        self.is_new = not stored
        self.snapshot = Snapshot(*marshal.loads(stored)) if stored else create_snapshot(target)
        self.register_files = [self._restore_file(*item) for item in enumerate(self.snapshot.register_files)]
        self.register_prefixes, self.named_registers = index_register_names(self.register_files)
        self.symbols = self.snapshot.symbols
        load_function = cache(partial(get_registry().get_function, target))
        self.functions = {
            name: _FunctionProxy({}, partial(load_function, name)) for name in self.snapshot.function_names
        }
        target_cache.updaters.append(partial(self._update_cache, target_cache))

    def _update_cache(self, target_cache: TargetCache) -> None:
        if (self.is_new or self._original is not None) and (content := SnapshotWriter(self).serialize_snapshot()):
            snapshots = target_cache.values.get(_SNAPSHOTS_KEY, {}) | {tuple(self.target): content}
            if sum(map(len, snapshots.values())) > _MAX_STORED_BYTES:
                snapshots = {tuple(self.target): content} if len(content) <= _MAX_STORED_BYTES else {}
            target_cache.values[_SNAPSHOTS_KEY] = snapshots

    # The plugins' objects

    def load_original(self) -> InstructionSet:
        """Load the plugins. They compare register files by identity, so theirs replace the stored ones."""
        if self._original is None:
            self._original = original = get_registry().get_instruction_set(self.target)
            self.register_files[:] = original.register_files
            self.register_prefixes, self.named_registers = original.register_prefixes, original.named_registers
        return self._original

    def __getattr__(self, name: str) -> Any:
        return getattr(self.load_original(), name)

    def load_object(self, locator: Locator) -> Any:
        if locator not in self._originals:
            mnemonic, form_index, index = locator
            form = self._load_form(mnemonic, form_index)
            self._originals[locator] = (*form.all_operands, *form.shape.rules)[index]
        return self._originals[locator]

    def load_forms(self, entries: list[MatchEntry]) -> None:
        """Replace the proxies in `entries`, for code that compares a form's operands by identity."""
        for entry in entries:
            if type(entry.form) is Proxy:
                entry.form = entry.form.load_original()

    def _load_form(self, mnemonic: str, form_index: int) -> Any:
        return self.load_original().find_forms(mnemonic)[form_index]

    # The attributes of an InstructionSet

    def _restore_file(self, index: int, attributes: dict[str, Any]) -> RegisterFile:
        file = RegisterFile.__new__(RegisterFile)
        vars(file).update(attributes)
        file.dwarf_number = lambda first, width: self.load_original().register_files[index].dwarf_number(first, width)
        return file

    @cached_property
    def descriptor(self) -> DescriptorLayout | None:
        return get_registry().get_descriptor(self.target)

    def can_start_pair(self, name: str) -> bool:
        if name not in self.snapshot.pair_starts and self.load_original().can_start_pair(name):
            self.snapshot.pair_starts.add(name)
            self.missed_mnemonics.add(name)
        return name in self.snapshot.pair_starts

    def find_variants(self, name: str) -> list[Any]:
        """For a stored mnemonic, each form is a variant of its own, so that later ones are restored on demand."""
        if name in self.snapshot.forms:
            return [(name, item) for item in enumerate(marshal.loads(self.snapshot.forms[name]))]
        if variants := self.load_original().find_variants(name):
            self.missed_mnemonics.add(name)
        return variants

    def get_row_forms(self, variant: Any, row: Any) -> list[Any]:
        if not isinstance(variant, str):
            return self.load_original().get_row_forms(variant, row)
        form_index, (bits, size, shape_index) = row
        load_form = partial(self._load_form, variant, form_index)
        shape = self._shapes.get(shape_index) or self._restore_shape(shape_index, lambda: load_form().shape)
        form_format = Proxy({"size": size}, lambda: load_form().format)
        return [Proxy({"bits": bits, "format": form_format, "shape": shape}, load_form)]

    def _restore_shape(self, index: int, load_shape: Callable[[], Any]) -> Proxy:
        stored: StoredShape = marshal.loads(self.snapshot.shapes[index])
        index_lists, bus_attributes = stored[:3], stored[3]
        operands, modifiers, rules = [list(map(self._restore_object, indices)) for indices in index_lists]
        bus = bus_attributes and Proxy(bus_attributes, lambda: load_shape().bus)
        attributes = {"operands": operands, "modifiers": modifiers, "rules": rules, "bus": bus}
        return self._shapes.setdefault(index, Proxy(attributes, load_shape))

    def _restore_object(self, index: int) -> Proxy:
        if index not in self._objects:
            stored: StoredObject = marshal.loads(self.snapshot.objects[index])
            attributes, locator, spans, results = stored
            attributes |= {"stored_index": index, "stored_spans": spans, "stored_results": results}
            self._objects[index] = Proxy(attributes, partial(self.load_object, locator))
        return self._objects[index]

    # The results that the match table would get from plugins

    def restore_encodings(self, table: MatchTable, encoder: OperandEncoder, key: int, modifier_key: int) -> bool:
        """Add stored encodings to `encoder`, which lacks `key`. If there are none to add, load the plugins."""
        operand = encoder.operand
        if type(operand) is Proxy:
            if operand.stored_spans and encoder.number_spans is None and encoder.register_spans is None:
                for state in operand.stored_spans:
                    encoder.add_span(self._restore_encoded_operand(table, state))
                return True
            if state := operand.stored_results.get(table.interner.export_keys(key, modifier_key)):
                encoder.cache.put_object(key, modifier_key, self._restore_encoded_operand(table, state))
                return True
        self.load_original()
        return False

    def has_rule_passed(
        self, table: MatchTable, constraint: BoundConstraint, operand_list: OperandListMatcher, keys: tuple[int, int]
    ) -> bool:
        """Return whether the arguments with `keys` have passed in an earlier run. If not, load the plugins."""
        if type(constraint.rule) is Proxy:
            watched = [operand_list.encoders[index] for index in constraint.operand_indices if index >= 0]
            indices = tuple([encoder.operand.stored_index for encoder in watched])
            if (indices, table.interner.export_keys(*keys)) in constraint.rule.stored_results:
                return True
        self.load_original()
        return False

    def _restore_encoded_operand(self, table: MatchTable, state: bytes) -> EncodedOperand:
        encoded = EncodedOperand.__new__(EncodedOperand)
        values, modifier_name, encoded.caution, error = marshal.loads(state)
        for name, value in zip(self.snapshot.encoding_fields, values, strict=True):
            setattr(encoded, name, value)
        encoded.modifier_key = table.interner.intern_word(modifier_name) if modifier_name else 0
        encoded.next = encoded.error = None
        if error:
            message, hint, subject, code = error
            encoded.error = (Lossy if encoded.is_lossy else Rejected)(message, hint, subject=subject, code=code)
        return encoded


@cache
def get_cached_instruction_set(target: Target) -> CachedInstructionSet:
    return CachedInstructionSet(target, get_registry().get_target_cache(target.name))
