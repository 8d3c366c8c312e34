"""The merged declarations of all plugins for one configured target. Forms are built on demand."""

from _thread import allocate_lock
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any

from amdgpu_core.isa.arguments import PAIR_MARK
from amdgpu_core.isa.forms import Form, Shape
from amdgpu_core.isa.hook_results import HookCaller, HookResults
from amdgpu_core.isa.registers import Register, index_register_names
from amdgpu_core.isa.tables import (
    Aliases,
    Deferred,
    Instructions,
    PairTable,
    Row,
    Table,
    Variant,
    filter_rows,
    is_supported,
)
from amdgpu_core.isa.targets import Target

type TableEntry = tuple[Sequence[Variant[Any]], Row[Any]]
type RowVariant = tuple[Variant[Any], Row[Any]]
type SourcePath = tuple[int, ...]
"""A declaration's index in the hook's result, and then its index in the contents of each enclosing Deferred."""
type _PairComponent = tuple[PairTable[Any], Row[Any]]

_PAIR_SEPARATOR = f" {PAIR_MARK} "


class InstructionSet(HookResults):
    """The hook results for `target`, with indexes of the registers and instructions by name."""

    def __init__(self, target: Target, call_hook: HookCaller, lock: AbstractContextManager[object]) -> None:
        super().__init__(call_hook, lock)
        self.target = target
        self.register_prefixes, self.named_registers = index_register_names(self.register_files)
        self._sources = list(self.instructions)
        """In declaration order, whatever the load order: a Deferred is replaced by its contents."""
        self._paths: list[SourcePath] = [(index,) for index in range(len(self._sources))]
        """One for each of `_sources`."""
        self._aliases: dict[str, list[str]] = {}
        self._suffixes: list[str] = []
        self._deferred: list[Deferred] = []
        self._load_lock = allocate_lock()
        self._entries: dict[str, list[TableEntry]] = {}
        self._first_components: dict[str, list[_PairComponent]] = {}
        self._second_components: dict[str, list[_PairComponent]] = {}
        self._form_cache: dict[tuple[Variant[Any], Any], tuple[list[Shape], dict[tuple[int, str], list[Form]]]] = {}
        """Maps (variant, signature) to the shapes, and to the forms with those shapes by (opcode, mnemonic)."""
        # Calling these hooks here reports a failing plugin once, and not at each instruction.
        self._has_overrides = any([self.operand_overrides, self.form_overrides])
        self._index_instructions(self._sources)

    def _index_instructions(self, sources: Iterable[Instructions]) -> None:
        for source in sources:
            if isinstance(source, Aliases):
                for alias, mnemonic in source.names.items() if is_supported(self.target, source.requires) else ():
                    self._aliases.setdefault(alias, []).append(mnemonic)
            elif isinstance(source, PairTable):
                for index, rows in (self._first_components, source.firsts), (self._second_components, source.seconds):
                    for row in self.filter_supported_rows(rows):
                        index.setdefault(row[1], []).append((source, row))
            elif isinstance(source, Table):
                for row in self.filter_supported_rows(source.rows):
                    self._entries.setdefault(row[1], []).append((source.variants, row))
        self._deferred = [source for source in self._sources if isinstance(source, Deferred)]
        tables = [source for source in self._sources if isinstance(source, (Table, PairTable))]
        suffixes = {suffix for table in tables for variant in table.variants for suffix in variant.suffixes}
        self._suffixes = sorted(suffixes - {""}, key=len, reverse=True)

    def _load_next_deferred(self, mnemonic: str = "") -> None:
        """Load the first Deferred with a prefix of `mnemonic`, or else the first one."""
        deferred = next(
            (source for source in self._deferred if mnemonic.startswith(source.prefixes)), self._deferred[0]
        )
        self._load_deferred(deferred)

    def _load_deferred(self, deferred: Deferred) -> None:
        sources = list(deferred.load())
        index = self._sources.index(deferred)
        self._sources[index : index + 1] = sources
        self._paths[index : index + 1] = [(*self._paths[index], position) for position in range(len(sources))]
        self._index_instructions(sources)

    def _load_all_deferred(self) -> None:
        with self._load_lock:
            while self._deferred:
                self._load_next_deferred()

    def load_tables(self, paths: Iterable[SourcePath] | None) -> dict[SourcePath, Table[Any] | PairTable[Any]]:
        """Load the tables at `paths`, or all if that is None. Return every loaded table, the pair tables last."""
        if paths is None:
            self._load_all_deferred()
        with self._load_lock:
            for prefix in [path[:length] for path in paths or () for length in range(1, len(path))]:
                if prefix in self._paths and isinstance(source := self._sources[self._paths.index(prefix)], Deferred):
                    self._load_deferred(source)
            sources = list(zip(self._paths, self._sources, strict=True))
        tables = {path: source for path, source in sources if isinstance(source, Table)}
        return tables | {path: source for path, source in sources if isinstance(source, PairTable)}

    @property
    def tables(self) -> list[Table[Any]]:
        self._load_all_deferred()
        return [source for source in self._sources if isinstance(source, Table)]

    @property
    def pair_tables(self) -> list[PairTable[Any]]:
        self._load_all_deferred()
        return [source for source in self._sources if isinstance(source, PairTable)]

    def filter_supported_rows(self, rows: Iterable[Row[Any]]) -> list[Row[Any]]:
        return filter_rows(self.target, rows)

    @cached_property
    def implicit_registers(self) -> Mapping[str, Register]:
        """The registers that `Shape.reads` and `Shape.writes` can name."""
        unnamed_files = [file for file in self.register_files if not (file.prefixes or file.names)]
        return {file.name: Register(file, 0, file.size) for file in unnamed_files} | self.named_registers

    def can_start_pair(self, name: str) -> bool:
        return bool(self._lookup_with_aliases(self.split_suffix(name)[0], self._first_components))

    def list_mnemonics(self) -> set[str]:
        """Return every mnemonic and alias, without suffixes."""
        self._load_all_deferred()
        aliases = [alias for alias in self._aliases if self._lookup_with_aliases(alias, self._entries)]
        return {*self._entries, *self._first_components, *self._second_components, *aliases}

    def split_suffix(self, name: str) -> tuple[str, str]:
        """Split the lower-case `name` into mnemonic and suffix. Load deferred tables until one has the mnemonic."""
        with self._load_lock:
            split = self._split_loaded_suffix(name)
            while self._deferred and not self._is_loaded(split[0]):
                self._load_next_deferred(name)
                split = self._split_loaded_suffix(name)
        return split

    def _is_loaded(self, mnemonic: str) -> bool:
        return bool(self._lookup_with_aliases(mnemonic, self._entries)) or bool(
            self._lookup_with_aliases(mnemonic, self._first_components)
        )

    def _split_loaded_suffix(self, name: str) -> tuple[str, str]:
        if name not in self._entries and name not in self._aliases:
            for suffix in self._suffixes:
                if name.endswith(suffix):
                    return name.removesuffix(suffix), suffix
        return name, ""

    def find_forms(self, name: str) -> list[Form]:
        """Return the forms of `name`, a lower-case mnemonic with an optional suffix or `a :: b`, in match order."""
        return [form for variant, row in self.find_variants(name) for form in self.get_row_forms(variant, row)]

    def find_variants(self, name: str) -> list[RowVariant]:
        """Return the arguments of `get_row_forms` for the forms of `find_forms`, without building those."""
        first, _, second = name.partition(_PAIR_SEPARATOR)
        mnemonic, suffix = self.split_suffix(first)
        entries = (
            self._find_pair_entries(mnemonic, second) if second else self._lookup_with_aliases(mnemonic, self._entries)
        )
        return [
            (variant, row)
            for variants, row in entries
            for variant in variants
            if not suffix or suffix in variant.suffixes
        ]

    def _lookup_with_aliases[T](self, mnemonic: str, index: Mapping[str, list[T]]) -> list[T]:
        """Return the entries of `index` for `mnemonic`, then those for each mnemonic of which it is an alias."""
        entries = index.get(mnemonic, [])
        for name in self._aliases.get(mnemonic, ()):
            entries = entries + index.get(name, [])
        return entries

    def _find_pair_entries(self, first: str, second: str) -> list[TableEntry]:
        return [
            (table.variants, make_pair_row(table, first_row, second_row))
            for table, first_row in self._lookup_with_aliases(first, self._first_components)
            for second_table, second_row in self._lookup_with_aliases(second, self._second_components)
            if second_table is table
        ]

    def iterate_entries(self) -> Iterator[TableEntry]:
        """Yield every supported row with its variants, including each combination in a pair table."""
        for single_table in self.tables:
            yield from ((single_table.variants, row) for row in self.filter_supported_rows(single_table.rows))
        for table in self.pair_tables:
            for first in self.filter_supported_rows(table.firsts):
                yield from (
                    (table.variants, make_pair_row(table, first, second))
                    for second in self.filter_supported_rows(table.seconds)
                )

    def get_row_forms(self, variant: Variant[Any], row: Row[Any]) -> list[Form]:
        opcode, mnemonic, signature = row[:3]
        key = (variant, signature)
        shapes, forms_by_row = self._form_cache.get(key) or self._form_cache.setdefault(
            key, (self._build_shapes(variant, signature), {})
        )
        if (opcode, mnemonic) not in forms_by_row:
            forms, suffix = [], variant.suffixes[0]
            for shape in shapes:
                form = Form(mnemonic, suffix, variant.format, variant.opcode_base + opcode, signature, shape)
                forms.append(self._apply_form_hooks(form, suffix) if self._has_overrides else form)
            forms_by_row.setdefault((opcode, mnemonic), forms)
        return forms_by_row[opcode, mnemonic]

    def _build_shapes(self, variant: Variant[Any], signature: Any) -> list[Shape]:
        shapes = list(variant.shapes(signature, self.target)) if is_supported(self.target, variant.requires) else []
        for override in self.operand_overrides:
            shapes = [
                shape._replace(
                    operands=[override(operand) or operand for operand in shape.operands],
                    modifiers=[override(operand) or operand for operand in shape.modifiers],
                )
                for shape in shapes
            ]
        return shapes

    def _apply_form_hooks(self, form: Form, suffix: str) -> Form:
        """Apply each plugin's override and then its rules, so that a more specific plugin can remove those rules."""
        for override, target_rules in self.form_overrides:
            if override and (shape := override(form)):
                form = Form(form.mnemonic, suffix, form.format, form.opcode, form.signature, shape)
            if rules := [rule for rule in target_rules if rule.applies(form)]:
                form.shape = form.shape._replace(rules=(*form.shape.rules, *rules))
        return form


def make_pair_row(table: PairTable[Any], first: Row[Any], second: Row[Any]) -> Row[Any]:
    return first[0] << table.second_width | second[0], first[1] + _PAIR_SEPARATOR + second[1], (first[2], second[2])
