"""Instruction tables: one row for each instruction, from which its forms follow."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from amdgpu_core.isa.fields import Format
from amdgpu_core.isa.forms import Shape
from amdgpu_core.isa.targets import Feature, Target
from amdgpu_core.support.records import Record

type Row[S] = tuple[int, str, S] | tuple[int, str, S, Feature]
"""Opcode, mnemonic, signature and, if not every target of the family has it, the feature that it requires.

A signature is any hashable value that the table's variants accept.
"""


def is_supported(target: Target, feature: Feature | None) -> bool:
    return feature is None or feature.holds(target.features)


def filter_rows[S](target: Target, rows: Iterable[Row[S]]) -> list[Row[S]]:
    """Return the `rows` whose required feature, if any, `target` has."""
    return [row for row in rows if len(row) == 3 or row[3].holds(target.features)]


class Variant[S]:
    """One encoding of a table's instructions.

    `shapes` returns the operand lists for a signature, in match order, or none if the signature lacks this encoding.
    It is called once for each signature that an input uses. A mnemonic selects the variant if it has no suffix or one
    of `suffixes`, of which the first is printed. `opcode_base` is added to each row's opcode, and the variant exists
    only on targets with the feature `requires`.
    """

    def __init__(
        self,
        format: Format,  # noqa: A002
        shapes: Callable[[S, Target], Iterable[Shape]],
        suffixes: Sequence[str] = ("",),
        *,
        opcode_base: int = 0,
        requires: Feature | None = None,
    ) -> None:
        self.format = format
        self.shapes = shapes
        self.suffixes = suffixes
        self.opcode_base = opcode_base
        self.requires = requires


class Table[S]:
    """Instructions that share their variants. Without a suffix, the first variant that matches the operands is used."""

    def __init__(self, variants: Variant[S] | Sequence[Variant[S]], rows: Iterable[Row[S]]) -> None:
        self.variants = [variants] if isinstance(variants, Variant) else variants
        self.rows = tuple(rows)


class PairTable[S]:
    """Two instructions in one encoding, written `first ... :: second ...`.

    A variant's signature is the pair of signatures, and its operands are both lists with `Keyword(PAIR_MARK)` between
    them. Its format's opcode is `first_opcode << second_width | second_opcode`.
    """

    def __init__(
        self,
        variants: Sequence[Variant[tuple[S, S]]],
        firsts: Iterable[Row[S]],
        seconds: Iterable[Row[S]],
        second_width: int,
    ) -> None:
        self.variants = variants
        self.firsts = tuple(firsts)
        self.seconds = tuple(seconds)
        self.second_width = second_width


class SameAs:
    """As the signature of a row in a TableExtension: the table and the operands of the inherited row `mnemonic`."""

    def __init__(self, mnemonic: str) -> None:
        self.mnemonic = mnemonic


class TableExtension:
    """Adds `rows` to an inherited table, whose variants then encode them.

    `encoding` is the format name of the table's first variant. If several tables have that name, a row is added to the
    first one that has a signature of the same type. For a PairTable, `rows` are first components and `seconds` are
    second components.
    """

    def __init__(self, encoding: str, rows: Iterable[Row[Any]], *, seconds: Iterable[Row[Any]] = ()) -> None:
        self.encoding = encoding
        self.rows = tuple(rows)
        self.seconds = tuple(seconds)


class Aliases(Record):
    """`names` maps each alias to a mnemonic in the tables. An alias takes the same suffixes as its mnemonic."""

    names: Mapping[str, str]
    requires: Feature | None = None


class Without:
    """Removes the instructions and aliases named in `mnemonics` from the declarations of less specific plugins.

    To replace an instruction, declare a row for it as well.
    """

    def __init__(self, *mnemonics: str) -> None:
        self.mnemonics = frozenset(mnemonics)

    def apply_to(self, source: Instructions) -> Instructions:
        """Return `source` without the removed mnemonics."""

        def remove_rows[S](rows: Iterable[Row[S]]) -> list[Row[S]]:
            return [row for row in rows if row[1] not in self.mnemonics]

        if isinstance(source, Table):
            return Table(source.variants, remove_rows(source.rows))
        if isinstance(source, PairTable):
            return PairTable(
                source.variants, remove_rows(source.firsts), remove_rows(source.seconds), source.second_width
            )
        if isinstance(source, Aliases):
            names = {alias: mnemonic for alias, mnemonic in source.names.items() if alias not in self.mnemonics}
            return source._replace(names=names)
        return source


class Deferred:
    """Instructions that are loaded only when the loaded tables lack a mnemonic, to keep start-up short.

    None of their mnemonics or aliases may also be among the plugin's other instructions. `prefixes` only orders the
    search: for a mnemonic that starts with one of them, these instructions are loaded before other deferred ones.
    `load` may return further Deferred values.
    """

    def __init__(self, load: Callable[[], Iterable[Instructions]], prefixes: tuple[str, ...] = ()) -> None:
        self.load = load
        self.prefixes = prefixes


type Instructions = Table[Any] | PairTable[Any] | TableExtension | Aliases | Without | Deferred


def expand_deferred(sources: Iterable[Instructions]) -> Iterator[Instructions]:
    """Yield `sources`, with each Deferred replaced recursively by its contents."""
    for source in sources:
        yield from expand_deferred(source.load()) if isinstance(source, Deferred) else (source,)
