"""Merges the instructions of several plugins: applies removals and table extensions, and rejects collisions."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any

from amdgpu_core.diagnostics import Rejected, nearest
from amdgpu_core.isa.collisions import (
    Collision,
    filter_variants,
    find_collisions,
    get_row_lists,
    index_definitions,
)
from amdgpu_core.isa.tables import (
    Aliases,
    Instructions,
    PairTable,
    Row,
    SameAs,
    Table,
    TableExtension,
    Without,
    expand_deferred,
    filter_rows,
)
from amdgpu_core.isa.targets import Target

type _AnyTable = Table[Any] | PairTable[Any]


def merge_instructions(target: Target, results: Sequence[tuple[object, Iterable[Instructions]]]) -> list[Instructions]:
    """Merge `results`, which pairs each plugin with its instructions, the most specific plugin first.

    Raise Rejected for an invalid extension or a collision. A plugin is converted to a string only for such an error.
    """
    merged: list[Instructions] = []
    owners: dict[str, object] = {}
    for plugin, result in reversed(results):
        sources, inherited = list(expand_deferred(result)), merged
        for removal in (source for source in sources if isinstance(source, Without)):
            merged = [removal.apply_to(source) for source in merged]
        inherited_definitions = index_definitions(target, merged)
        declared: list[Instructions] = [source for source in sources if isinstance(source, Table | PairTable | Aliases)]
        # An extension is resolved before the removals, so that SameAs can name the row that it replaces.
        candidates, merged = declared + inherited, declared + merged
        for extension in (source for source in sources if isinstance(source, TableExtension)):
            try:
                declared += _apply_extension(target, extension, candidates, merged)
            except Rejected as error:
                message = f"{plugin} cannot extend {extension.encoding} of {target.name}: {error.message}"
                raise Rejected(message, error.hint, code="plugin") from None
        definitions = index_definitions(target, declared, inherited_definitions)
        for name in (name for name in definitions if name in inherited_definitions):
            collision = Collision("mnemonic", inherited_definitions[name], definitions[name])
            raise _make_collision_error(target, collision, owners.get(name, plugin), plugin)
        owners |= dict.fromkeys(definitions, plugin)
    plugins = [plugin for plugin, _ in results]
    for subject, *pair in find_collisions(target, merged):
        first, second = sorted(pair, key=lambda definition: -plugins.index(owners[definition.mnemonic]))
        collision = Collision(subject, first, second)
        raise _make_collision_error(target, collision, owners[first.mnemonic], owners[second.mnemonic])
    return merged


def _make_collision_error(
    target: Target, collision: Collision, first_plugin: object, second_plugin: object
) -> Rejected:
    subject, first, second = collision
    hint = f"change the {subject}"
    if first_plugin is second_plugin:
        message = f"{second.description} has the same {subject} as {first.description} in {first_plugin}"
    else:
        message = (
            f"{second.description} of {second_plugin} has the same {subject} as {first.description} of {first_plugin}"
        )
        hint += f', or remove the inherited instruction with Without("{first.mnemonic}")'
    return Rejected(f"on {target.name}, {message}", hint, code="plugin")


def _apply_extension(
    target: Target, extension: TableExtension, candidates: Sequence[Instructions], merged: list[Instructions]
) -> list[Instructions]:
    """Add each row to the table of `merged` that has the index of its table in `candidates`.

    Return tables that have only the added rows.
    """
    tables = {
        index: source
        for index, source in enumerate(candidates)
        if isinstance(source, Table | PairTable) and filter_variants(target, source)
    }
    encodings = {index: filter_variants(target, table)[0].format.name for index, table in tables.items()}
    if extension.encoding not in encodings.values():
        names = sorted(set(encodings.values()))
        hint = f"{nearest(extension.encoding, names)} the encodings are {', '.join(names)}"
        raise Rejected("the target has no such encoding", hint.strip())
    tables = {index: table for index, table in tables.items() if encodings[index] == extension.encoding}
    added_tables: list[Instructions] = []
    for attribute, rows in ("firsts", extension.rows), ("seconds", extension.seconds):
        for row in filter_rows(target, rows):
            index, signature = _select_table(target, tables, row)
            variant, extended = filter_variants(target, tables[index])[0], copy.copy(merged[index])
            opcode_width = variant.format.opcode.width
            if isinstance(extended, PairTable):
                second_width = extended.second_width
                opcode_width = second_width if attribute == "seconds" else opcode_width - second_width
            elif attribute == "seconds":
                raise Rejected("only an encoding of instruction pairs takes `seconds`")
            if variant.opcode_base + row[0] >> opcode_width:
                raise Rejected(f"opcode {row[0]:#x} of {row[1]} does not fit in {opcode_width} bits")
            added_row: Any = (*row[:2], signature, *row[3:])
            row_attribute = attribute if isinstance(extended, PairTable) else "rows"
            setattr(extended, row_attribute, (*getattr(extended, row_attribute), added_row))
            merged[index] = extended
            added_tables.append(Table(variant, [added_row]))
    return added_tables


def _select_table(target: Target, tables: dict[int, _AnyTable], row: Row[Any]) -> tuple[int, Any]:
    """Return the index of the first of `tables` that can encode `row`, and the row's resolved signature."""
    signature = row[2]
    existing_rows = [
        (index, existing) for index, table in tables.items() for rows in get_row_lists(table) for existing in rows
    ]
    if isinstance(signature, SameAs):
        matches = [(index, existing) for index, existing in existing_rows if existing[1] == signature.mnemonic]
        for index, existing in matches:
            if filter_rows(target, [existing]):
                return index, existing[2]
        hint = "" if matches else nearest(signature.mnemonic, (existing[1] for _, existing in existing_rows))
        raise Rejected(f"{row[1]} refers to {signature.mnemonic}, which is not a row of that encoding", hint)
    for index, existing in existing_rows:
        if isinstance(signature, type(existing[2])):
            return index, signature
    type_names = " or ".join(sorted({type(existing[2]).__name__ for _, existing in existing_rows}))
    raise Rejected(f"the signature of {row[1]} has type {type(signature).__name__}, expected {type_names}")
