"""Finds the rows of one target that share an opcode or a mnemonic. A run with only bundled plugins never imports it."""

from collections.abc import Container, Iterator, Sequence
from itertools import combinations, combinations_with_replacement, product
from typing import Any

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.forms import Form
from amdgpu_core.isa.tables import Aliases, Instructions, PairTable, Row, Table, Variant, filter_rows, is_supported
from amdgpu_core.isa.targets import Target
from amdgpu_core.support.records import Record


class Definition(Record):
    """A row or an alias. `description` locates it in an error message."""

    mnemonic: str
    description: str


class Collision(Record):
    subject: str
    """What the definitions share: "opcode" or "mnemonic"."""
    first: Definition
    second: Definition


class _EncodedRow(Record):
    """A row in one variant. `bits` has the format's identity and the opcode."""

    bits: int
    variant: Variant[Any]
    row: Row[Any]


def filter_variants(target: Target, table: Table[Any] | PairTable[Any]) -> list[Variant[Any]]:
    return [variant for variant in table.variants if is_supported(target, variant.requires)]


def get_row_lists(table: Table[Any] | PairTable[Any]) -> tuple[tuple[Row[Any], ...], ...]:
    return (table.rows,) if isinstance(table, Table) else (table.firsts, table.seconds)


def _describe_row(variant: Variant[Any], row: Row[Any]) -> Definition:
    return Definition(row[1], f"{row[1]} ({variant.format.name} opcode {variant.opcode_base + row[0]:#x})")


def index_definitions(
    target: Target, sources: Sequence[Instructions], inherited_names: Container[str] = ()
) -> dict[str, Definition]:
    """Map each name that `sources` define on `target` to its row or alias. An alias may name `inherited_names`."""
    definitions = {
        row[1]: _describe_row(variants[0], row)
        for source in sources
        if isinstance(source, Table | PairTable) and (variants := filter_variants(target, source))
        for rows in get_row_lists(source)
        for row in filter_rows(target, rows)
    }
    return {
        alias: Definition(alias, f"{alias} (an alias of {mnemonic})")
        for source in sources
        if isinstance(source, Aliases) and is_supported(target, source.requires)
        for alias, mnemonic in source.names.items()
        if mnemonic in definitions or mnemonic in inherited_names
    } | definitions


def find_collisions(target: Target, sources: Sequence[Instructions]) -> Iterator[Collision]:
    """Yield the rows of `sources` that have the same bits, or the same mnemonic in the same format."""
    rows_by_format: dict[tuple[int, int, int], list[_EncodedRow]] = {}
    first_rows: dict[tuple[str, str], Definition] = {}
    for source in sources:
        if not isinstance(source, Table | PairTable) or not (variants := filter_variants(target, source)):
            continue
        if isinstance(source, PairTable):
            yield from _find_component_collisions(target, source, variants[0])
            continue
        rows = filter_rows(target, source.rows)
        for row in rows:
            definition = _describe_row(variants[0], row)
            if (first := first_rows.setdefault((variants[0].format.name, row[1]), definition)) is not definition:
                yield Collision("mnemonic", first, definition)
        for variant in variants:
            layout, base = variant.format, variant.opcode_base
            rows_by_format.setdefault((layout.bits, layout.mask, layout.opcode.mask), []).extend(
                _EncodedRow(layout.bits | layout.opcode.place(base + row[0]), variant, row)
                for row in rows
                if not base + row[0] >> layout.opcode.width  # building the form reports an opcode that does not fit
            )
    yield from dict.fromkeys(_find_opcode_collisions(target, rows_by_format))


def _find_component_collisions(target: Target, table: PairTable[Any], variant: Variant[Any]) -> Iterator[Collision]:
    for rows in get_row_lists(table):
        for first, second in combinations(filter_rows(target, rows), 2):
            if first[0] == second[0] or first[1] == second[1]:
                subject = "mnemonic" if first[1] == second[1] else "opcode"
                yield Collision(subject, _describe_row(variant, first), _describe_row(variant, second))


def _find_opcode_collisions(
    target: Target, rows_by_format: dict[tuple[int, int, int], list[_EncodedRow]]
) -> Iterator[Collision]:
    """Compare across formats too, because one format's identity can be an opcode of another."""
    for first_key, second_key in combinations_with_replacement(rows_by_format, 2):
        (first_bits, first_mask, first_opcode), (second_bits, second_mask, second_opcode) = first_key, second_key
        if (first_bits ^ second_bits) & first_mask & second_mask:
            continue
        shared_mask = (first_mask | first_opcode) & (second_mask | second_opcode)
        rows_by_bits: dict[int, list[_EncodedRow]] = {}
        for first in rows_by_format[first_key]:
            rows_by_bits.setdefault(first.bits & shared_mask, []).append(first)
        for second in rows_by_format[second_key]:
            for first in rows_by_bits.get(second.bits & shared_mask, ()):
                if first is second:
                    break  # each pair within one format is compared once
                if first.row[1] != second.row[1] and _is_ambiguous(target, first, second):
                    yield Collision(
                        "opcode", _describe_row(first.variant, first.row), _describe_row(second.variant, second.row)
                    )


def _is_ambiguous(target: Target, first: _EncodedRow, second: _EncodedRow) -> bool:
    """Rows may share an opcode if fixed bits distinguish them, or if only one of them is decoded."""
    shorter, longer = sorted((first.variant.format, second.variant.format), key=lambda layout: layout.size)
    if longer.mask >> 8 * shorter.size:  # a prefix instruction, and the longer instruction that starts with it
        return False
    return any(
        not (first_form.bits ^ second_form.bits) & first_form.fixed_mask & second_form.fixed_mask
        for first_form, second_form in product(
            _build_decoded_forms(target, first), _build_decoded_forms(target, second)
        )
    )


def _build_decoded_forms(target: Target, encoded_row: _EncodedRow) -> list[Form]:
    variant, (opcode, mnemonic, signature) = encoded_row.variant, encoded_row.row[:3]
    try:
        return [
            Form(mnemonic, "", variant.format, variant.opcode_base + opcode, signature, shape)
            for shape in variant.shapes(signature, target)
            if shape.decodes
        ]
    except Rejected:  # the row encodes nothing, and the error is reported where a source uses it
        return []
