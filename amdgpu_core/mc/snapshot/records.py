"""The stored form of a snapshot. A `bytes` item is marshalled separately, so that a run decodes only what it uses."""

from typing import Any

from amdgpu_core.support.records import Record

type Locator = tuple[str, int, int]
"""A mnemonic, an index into its forms, and an index into that form's operands followed by its rules."""
type StoredForm = tuple[int, int, int]
"""Its bits, its size, and the index of its shape."""
type StoredShape = tuple[list[int], list[int], list[int], dict[str, Any] | None]
"""The indices of its operands, modifiers and rules in `Snapshot.objects`, and the attributes of its bus."""
type StoredObject = tuple[dict[str, Any], Locator, list[bytes], dict[object, bytes]]
"""An operand class or a rule: its attributes, its locator, its encoded spans, and its other results by argument."""


class Snapshot(Record):
    register_files: list[dict[str, Any]]
    """The attributes of each, except for `dwarf_number`."""
    symbols: dict[str, int]
    function_names: list[str]
    encoding_fields: list[str]
    """The attributes of an EncodedOperand that are integers, and are the same in every process."""
    forms: dict[str, bytes]
    """The StoredForm values of each mnemonic."""
    pair_starts: set[str]
    """The mnemonics for which `can_start_pair` is true."""
    shapes: list[bytes]
    objects: list[bytes]
    object_digests: list[bytes]
    """Two items of `objects` can be the same object only if their digests are equal."""
