"""Bit fields, and the instruction formats that name them."""

from collections.abc import Mapping
from functools import cache
from itertools import starmap

from amdgpu_core.diagnostics import Lossy

TYPE_CHECKING = False


class Field:
    """A bit field of an instruction, counted from bit 0 of its first dword. It may have several disjoint pieces.

    Every value is encoded by `place`, which checks its range. Fields are interned by their pieces, so they are compared
    and hashed by identity.
    """

    __slots__ = ("mask", "pieces", "width")
    pieces: tuple[tuple[int, int], ...]
    """The position and width of each piece, least significant first."""
    width: int
    mask: int

    def __new__(cls, *pieces: tuple[int, int]) -> Field:
        if pieces not in _interned_fields:
            field = super().__new__(cls)
            field.pieces, field.width, field.mask = pieces, 0, 0
            for position, width in pieces:
                field.width += width
                field.mask |= (1 << width) - 1 << position
            _interned_fields.setdefault(pieces, field)
        return _interned_fields[pieces]

    def __getnewargs__(self) -> tuple[tuple[int, int], ...]:
        return self.pieces

    def place(self, value: int, name: str = "value", *, signed: bool = False) -> int:
        """Return instruction bits with `value` in this field. If it does not fit, raise a Lossy that cites `name`."""
        if (value + (1 << self.width >> 1) if signed else value) >> self.width:
            low, high = self.bounds(signed)
            raise Lossy(f"{name} {value} does not fit in {self.width} bits", f"the range is {low} to {high}")
        if len(self.pieces) == 1:
            return value << self.pieces[0][0] & self.mask
        instruction_bits = 0
        for position, width in self.pieces:
            instruction_bits |= (value & (1 << width) - 1) << position
            value >>= width
        return instruction_bits

    def extract(self, instruction: int, *, signed: bool = False) -> int:
        """Return the value of this field in `instruction`, sign-extended if `signed`."""
        if len(self.pieces) == 1:
            value = (instruction & self.mask) >> self.pieces[0][0]
        else:
            value = 0
            for position, width in reversed(self.pieces):
                value = value << width | instruction >> position & (1 << width) - 1
        return value - (value >> self.width - 1 << self.width) if signed else value

    def bounds(self, signed: bool = False) -> tuple[int, int]:
        """Return the minimum and the maximum value."""
        low = -(1 << self.width - 1) if signed else 0
        return low, low + (1 << self.width) - 1

    def __add__(self, low: Field) -> Field:
        """Concatenate two fields: in `high + low`, `low` holds the less significant bits."""
        return Field(*low.pieces, *self.pieces)

    def __getitem__(self, key: int | slice) -> Field:
        """Return one bit or a range of bits as a field: `field[:4]` is the low four bits."""
        return _slice_field(self, range(self.width)[key])

    def __repr__(self) -> str:
        return " + ".join(f"bits({position + width - 1}, {position})" for position, width in reversed(self.pieces))


_interned_fields: dict[tuple[tuple[int, int], ...], Field] = {}


@cache
def _slice_field(field: Field, indices: int | range) -> Field:
    positions = [position + offset for position, width in field.pieces for offset in range(width)]
    pieces: list[tuple[int, int]] = []
    for index in indices if isinstance(indices, range) else [indices]:
        if pieces and sum(pieces[-1]) == positions[index]:
            pieces[-1] = (pieces[-1][0], pieces[-1][1] + 1)
        else:
            pieces.append((positions[index], 1))
    return Field(*pieces)


def bits(high: int, low: int) -> Field:
    """Return the field of bits `high` down to `low`, inclusive, as the ISA manuals write it."""
    return Field((low, high - low + 1))


def bit(position: int) -> Field:
    return Field((position, 1))


def fill(values: Mapping[Field, int]) -> int:
    """Return instruction bits in which each field of `values` holds its value."""
    return sum(starmap(Field.place, values.items()))


class Format:
    """An instruction layout. `size` is in bytes, `identity` has the constant fields, and `fields` become attributes.

    Every format has a field named `opcode`, which may be the empty `Field()`.
    """

    def __init__(self, name: str, size: int, identity: Mapping[Field, int], **fields: Field) -> None:
        vars(self).update(fields)
        self.name = name
        self.size = size
        self.identity = identity
        self.fields = fields
        self.bits = fill(identity)
        self.mask = sum(field.mask for field in identity)
        used_mask = self.mask
        for field_name, field in fields.items():
            if used_mask & field.mask:
                raise ValueError(f"field {field_name} of format {name} overlaps another field or the identity bits")
            used_mask |= field.mask

    def derive(
        self, name: str = "", size: int = 0, identity: Mapping[Field, int] | None = None, **fields: Field | None
    ) -> Format:
        """Return a copy with `identity` and `fields` merged in. A field that is given as None is removed."""
        merged_fields = {key: field for key, field in {**self.fields, **fields}.items() if field is not None}
        return Format(name or self.name, size or self.size, {**self.identity, **(identity or {})}, **merged_fields)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Field: ...

    def __repr__(self) -> str:
        return f"<format {self.name}>"
