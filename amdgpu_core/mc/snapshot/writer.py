"""Adds to a snapshot the results that a run had to get from plugins."""

import marshal
from collections.abc import Iterator
from itertools import islice
from typing import Any

from amdgpu_core.diagnostics import Lossy, Rejected
from amdgpu_core.isa.forms import Form, Rule
from amdgpu_core.isa.operands import Encoding
from amdgpu_core.isa.targets import Target
from amdgpu_core.mc.match_table import EncodedOperand, OperandEncoder, get_match_table
from amdgpu_core.mc.snapshot.records import Locator, Snapshot, StoredForm, StoredObject
from amdgpu_core.registry.manager import get_registry
from amdgpu_core.support.disk_cache import compute_checksum
lazy from amdgpu_core.mc.snapshot.instruction_set import CachedInstructionSet, Proxy

_MAX_RESULT_COUNT = 256
"""For each operand class or rule, since a run decodes all of their keys. The most recently used ones are kept."""
# The attributes that the match table reads to prepare a form. Reading any other would load the plugins.
_OPERAND_ATTRIBUTES = ("name", "mask", "takes_words", "relative", "spans", "keywords", "default", "repeats", "early")
_RULE_ATTRIBUTES = ("watches", "on_clash")


def create_snapshot(target: Target) -> Snapshot:
    """Return a snapshot without instructions."""
    instruction_set = get_registry().get_instruction_set(target)
    files = [vars(file) | {"names": dict(file.names), "dwarf_number": None} for file in instruction_set.register_files]
    sample = EncodedOperand(Encoding(), 0, None)
    fields = [name for name in dir(sample) if name[0] != "_" and isinstance(getattr(sample, name), int)]
    fields.remove("modifier_key")
    symbols, function_names = dict(instruction_set.symbols), list(instruction_set.functions)
    return Snapshot(files, symbols, function_names, fields, {}, set(), [], [], [])


class SnapshotWriter:
    def __init__(self, cached_set: CachedInstructionSet) -> None:
        self._cached_set, self._snapshot = cached_set, cached_set.snapshot
        self._table = get_match_table(cached_set)  # type: ignore[arg-type]
        self._object_indices: dict[object, int] = {}
        self._shape_indices = {shape: index for index, shape in enumerate(self._snapshot.shapes)}
        self._is_changed = cached_set.is_new or bool(cached_set.missed_mnemonics)

    def serialize_snapshot(self) -> bytes | None:
        """Return None if there is nothing new, or if a plugin fails or has a value that cannot be stored."""
        try:
            self._add_forms()
            self._add_results()
            return marshal.dumps(tuple(self._snapshot)) if self._is_changed else None
        except Exception:  # this builds forms that the source did not use, and must not fail its job
            return None

    def _add_forms(self) -> None:
        for mnemonic in sorted(self._cached_set.missed_mnemonics):
            forms = self._cached_set.load_original().find_forms(mnemonic)
            stored = [self._add_form(form, mnemonic, index) for index, form in enumerate(forms)]
            self._snapshot.forms[mnemonic] = marshal.dumps(stored)

    def _add_form(self, form: Form, mnemonic: str, form_index: int) -> StoredForm:
        shape = form.shape
        for index, item in enumerate((*form.all_operands, *shape.rules)):
            if item not in self._object_indices:
                self._object_indices[item] = self._add_object(item, (mnemonic, form_index, index))
        index_lists = [
            [self._object_indices[item] for item in items] for items in (shape.operands, shape.modifiers, shape.rules)
        ]
        bus = shape.bus and {"capacity": shape.bus.capacity, "taken": tuple(shape.bus.taken)}
        stored_shape = marshal.dumps((*index_lists, bus), 2)  # later versions depend on reference counts
        if stored_shape not in self._shape_indices:
            self._shape_indices[stored_shape] = len(self._snapshot.shapes)
            self._snapshot.shapes.append(stored_shape)
        return form.bits, form.format.size, self._shape_indices[stored_shape]

    def _add_object(self, item: Any, locator: Locator) -> int:
        """Return the index of `item`. A stored object is the same one only if its locator leads to `item`."""
        objects, digests = self._snapshot.objects, self._snapshot.object_digests
        digest = compute_checksum(repr((type(item).__qualname__, *_list_scalars(tuple(vars(item).values())))).encode())
        for index in [index for index, other in enumerate(digests) if other == digest]:
            if self._cached_set.load_object(marshal.loads(objects[index])[1]) is item:
                return index
        names = _RULE_ATTRIBUTES if isinstance(item, Rule) else _OPERAND_ATTRIBUTES
        objects.append(marshal.dumps(({name: getattr(item, name) for name in names}, locator, [], {})))
        digests.append(digest)
        return len(objects) - 1

    def _get_object_index(self, item: Any) -> int:
        index: int = item.stored_index if type(item) is Proxy else self._object_indices[item]
        return index

    def _add_results(self) -> None:
        export_keys = self._table.interner.export_keys
        for encoder in self._table.encoders.values():
            if encoder.has_new_results:
                keys = islice(encoder.cache.list_keys(), _MAX_RESULT_COUNT)
                results = {export_keys(*key): self._export_state(encoder.cache.get_object(*key)) for key in keys}
                spans = list(filter(None, map(self._export_state, _list_spans(encoder))))
                self._merge_results(encoder.operand, spans, {key: state for key, state in results.items() if state})
        for (rule, *encoders), passed_cache in self._table.constraint_caches.items():
            indices = tuple(self._get_object_index(encoder.operand) for encoder in encoders if encoder)
            keys = islice(passed_cache.list_keys(), _MAX_RESULT_COUNT)
            if passed := {(indices, export_keys(*key)): b"" for key in keys}:
                self._merge_results(rule, [], passed)

    def _merge_results(self, item: Any, new_spans: list[bytes], new_results: dict[Any, bytes]) -> None:
        index = self._get_object_index(item)
        stored: StoredObject = marshal.loads(self._snapshot.objects[index])
        attributes, locator, spans, results = stored
        if new_results.keys() <= results.keys() and set(new_spans) <= set(spans):
            return
        spans = list(dict.fromkeys(spans + new_spans))[:_MAX_RESULT_COUNT]
        items = [*((key, state) for key, state in results.items() if key not in new_results), *new_results.items()]
        self._snapshot.objects[index] = marshal.dumps((attributes, locator, spans, dict(items[-_MAX_RESULT_COUNT:])))
        self._is_changed = True

    def _export_state(self, encoded: EncodedOperand) -> bytes | None:
        """Return None for an error that has more than its text."""
        error = encoded.error
        if error is not None and type(error) not in (Rejected, Lossy):
            return None
        fields = tuple([getattr(encoded, name) for name in self._snapshot.encoding_fields])
        modifier_name = self._table.interner.contents.get(encoded.modifier_key)
        error = error and (error.message, error.hint, error.subject, error.code)
        return marshal.dumps((fields, modifier_name, encoded.caution and tuple(encoded.caution), error), 2)


def _list_spans(encoder: OperandEncoder) -> Iterator[EncodedOperand]:
    for span in encoder.register_spans, encoder.number_spans:
        while span is not None:
            yield span
            span = span.next


def _list_scalars(values: tuple[object, ...]) -> Iterator[object]:
    for value in values:
        if isinstance(value, tuple):
            yield from _list_scalars(value)
        elif isinstance(value, (int, str)):
            yield int(value) if isinstance(value, int) else value
