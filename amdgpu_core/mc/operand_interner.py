"""Represents each argument as one integer key, so that the matcher can look it up without creating an object.

Bits 0 to 2 of a key are its tag, and bits 3 to 7 its input modifiers. The remaining bits hold a register, a small
integer or a serial number. A larger argument is a chain of interned pairs, `((marker, first), second)` and so on.
"""

import itertools
import struct
from typing import Any, Final, final

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.arguments import Argument, Call, Calls, Items, Modified, Named, Pending, Quoted, Word
from amdgpu_core.isa.registers import Register, RegisterFile
from amdgpu_core.support.hash_map import IntPairMap
from amdgpu_core.support.native import i64

TAG_MASK: Final = 7
TAG_REGISTER: Final = 1
TAG_SMALL_INTEGER: Final = 2
TAG_WORD: Final = 3
TAG_PAIR: Final = 4
TAG_PENDING: Final = 5
TAG_MARKER: Final = 6

NEG: Final = 1 << 3
ABS: Final = 1 << 4
SEXT: Final = 1 << 5
LIT: Final = 1 << 6
LIT64: Final = 1 << 7
MODIFIER_MASK: Final = NEG | ABS | SEXT | LIT | LIT64

MARKER_LARGE_INTEGER: Final = 1 << 8 | TAG_MARKER
MARKER_FLOAT: Final = 2 << 8 | TAG_MARKER
MARKER_WORD_WITH_VALUE: Final = 3 << 8 | TAG_MARKER
MARKER_STRING: Final = 4 << 8 | TAG_MARKER
MARKER_NAMED: Final = 5 << 8 | TAG_MARKER
MARKER_LIST: Final = 6 << 8 | TAG_MARKER
MARKER_RECORD: Final = 7 << 8 | TAG_MARKER
MARKER_CALL: Final = 8 << 8 | TAG_MARKER
MARKER_CALLS: Final = 9 << 8 | TAG_MARKER
MARKER_BARRED_CALLS: Final = 10 << 8 | TAG_MARKER
_NUMBER_INDICES = {MARKER_LARGE_INTEGER: 0, MARKER_FLOAT: 0, MARKER_WORD_WITH_VALUE: 1}
"""By a chain's marker: the index of the element that is a number. All other elements are keys."""

MAX_REGISTER_INDEX: Final = 0xFFFF
INTEGER_SHIFT: Final = 8
REGISTER_INDEX_SHIFT: Final = 27
"""The position of the first register's index in a register key."""
_REGISTER_WIDTH_SHIFT: Final = 10
SMALL_INTEGER_LIMIT: Final = 1 << 48
FLOAT_SHIFT: Final = 31
"""The position in a float's key of its bits as a 32-bit float, so that a range of keys is a range of literals.
Those bits are 0 unless it rounds to a normal number and its serial number fits below them."""
_DOUBLE_STRUCT, _INT64_STRUCT = struct.Struct("<d"), struct.Struct("<q")


def make_register_key(file_index: i64, first: i64, width: i64, half: i64) -> i64:
    """`half` is 0 for a whole register, 1 for the low half and 2 for the high."""
    return (((file_index << 16 | first) << 17 | width) << 2 | half) << 8 | TAG_REGISTER


def select_registers(key: i64, first: i64, last: i64) -> i64:
    """Return the key of the registers `first` to `last` of the range `key`, or 0 if it has no such registers."""
    width: i64 = key >> _REGISTER_WIDTH_SHIFT & MAX_REGISTER_INDEX
    if not 0 <= first <= last < width:
        return 0
    return key + (first << REGISTER_INDEX_SHIFT) - (width - (last - first + 1) << _REGISTER_WIDTH_SHIFT)


def get_first_register(key: i64) -> i64:
    return key >> REGISTER_INDEX_SHIFT & MAX_REGISTER_INDEX


def move_registers(key: i64, first: i64) -> i64:
    """Return the key of the range `key` moved to the index `first`, or 0 if that is outside any register file."""
    if not 0 <= first <= MAX_REGISTER_INDEX + 1 - (key >> _REGISTER_WIDTH_SHIFT & 2 * MAX_REGISTER_INDEX + 1):
        return 0
    return key + (first - get_first_register(key) << REGISTER_INDEX_SHIFT)


def _round_to_single(double_bits: i64) -> i64:
    """Round a double to the bits of a 32-bit float. Return 0 if that may be subnormal or infinite."""
    exponent: i64 = (double_bits >> 52 & 0x7FF) - (1023 - 127)
    if not 0 < exponent < 254:
        return 0
    one: i64 = 1
    magnitude: i64 = exponent << 52 | double_bits & (one << 52) - 1
    magnitude += (one << 28) - 1 + (magnitude >> 29 & 1)  # ties to even
    return (double_bits >> 63 & 1) << 31 | magnitude >> 29


@final
class OperandInterner:
    register_files: list[RegisterFile]
    word_keys: dict[str, int]
    pair_keys: IntPairMap
    contents: dict[int, Any]
    """By key: the text of a word, or the two elements of a pair."""
    serial_counter: Any
    """An `itertools.count`, whose increment is atomic. It also measures the size of the match table's caches."""

    def __init__(self, register_files: list[RegisterFile]) -> None:
        self.register_files = register_files
        self.word_keys = {}
        self.pair_keys = IntPairMap()
        self.contents = {}
        self.serial_counter = itertools.count(1)

    def _allocate_key(self, tag: i64, content: Any, float_bits: i64) -> i64:
        serial: i64 = next(self.serial_counter)
        key: i64 = serial << 8 | tag
        if not key >> FLOAT_SHIFT:
            key |= float_bits << FLOAT_SHIFT
        self.contents[key] = content
        return key

    def intern_word(self, text: str) -> i64:
        return self.word_keys.get(text) or self.word_keys.setdefault(text, self._allocate_key(TAG_WORD, text, 0))

    def intern_pair(self, first: i64, second: i64) -> i64:
        key: i64 = self.pair_keys.get_int(first, second)
        if key < 0:
            key = self._allocate_key(
                TAG_PAIR, (first, second), _round_to_single(second) if first == MARKER_FLOAT else 0
            )
            self.pair_keys.put_int(first, second, key)
        return key

    def intern_integer(self, value: i64) -> i64:
        return (
            value * 256 | TAG_SMALL_INTEGER
            if -SMALL_INTEGER_LIMIT < value < SMALL_INTEGER_LIMIT
            else self.intern_pair(MARKER_LARGE_INTEGER, value)
        )

    def intern_word_with_value(self, word_key: i64, value: i64) -> i64:
        return self.intern_pair(self.intern_pair(MARKER_WORD_WITH_VALUE, word_key), value)

    def export_key(self, key: i64) -> Any:
        """Return a value for `key` that has no serial number, so that it is the same in every process."""
        tag: i64 = key & TAG_MASK
        if tag != TAG_WORD and tag != TAG_PAIR:
            return key
        modifiers: i64 = key & MODIFIER_MASK
        if tag == TAG_WORD:
            return modifiers, self.contents[key ^ modifiers]
        root, *elements = self._list_pair_chain(key ^ modifiers)
        number_index: i64 = _NUMBER_INDICES.get(root, -1)
        values = [item if index == number_index else self.export_key(item) for index, item in enumerate(elements)]
        return modifiers, self.export_key(root), *values

    def export_keys(self, first: i64, second: i64) -> tuple[Any, Any]:
        return self.export_key(first), self.export_key(second)

    def get_integer(self, key: i64) -> i64:
        """Invert `intern_integer`."""
        if key & TAG_MASK == TAG_SMALL_INTEGER:
            return key >> INTEGER_SHIFT
        value: i64 = self.contents[key][1]
        return value

    def get_argument(self, key: i64) -> Argument:
        """Return the argument that `key` represents. Raise Rejected for a register that the target lacks."""
        if key & MODIFIER_MASK:
            literal_size = 8 if key & LIT64 else 4 if key & LIT else 0
            return Modified(
                self.get_argument(key & ~MODIFIER_MASK), key & NEG != 0, key & ABS != 0, key & SEXT != 0, literal_size
            )
        tag: i64 = key & TAG_MASK
        if tag == TAG_SMALL_INTEGER:
            return key >> INTEGER_SHIFT
        if tag == TAG_REGISTER:
            half: i64 = key >> 8 & 3
            file = self.register_files[key >> 43]
            register = Register(
                file, key >> REGISTER_INDEX_SHIFT & MAX_REGISTER_INDEX, key >> 10 & 0x1FFFF, half - 1 if half else None
            )
            register.require_present()
            if half and not file.halves:
                raise Rejected(f"this target cannot name half a register, as in {register}", code="unsupported")
            return register
        if tag == TAG_WORD:
            return Word(self.contents[key])
        return Pending() if tag == TAG_PENDING else self._decode_pair_chain(key)

    def _list_pair_chain(self, key: i64) -> list[int]:
        """Return the first element of the innermost pair, followed by the second element of each pair."""
        elements: list[int] = []
        while key & (TAG_MASK | MODIFIER_MASK) == TAG_PAIR:
            key, element = self.contents[key]
            elements.append(element)
        return [key, *elements[::-1]]

    def _decode_pair_chain(self, key: i64) -> Argument:
        key, *elements = self._list_pair_chain(key)
        if key == MARKER_LARGE_INTEGER:
            return elements[0]
        if key == MARKER_FLOAT:
            return float(_DOUBLE_STRUCT.unpack(_INT64_STRUCT.pack(elements[0]))[0])
        if key == MARKER_WORD_WITH_VALUE:
            return Word(self.contents[elements[0]], elements[1])
        if key == MARKER_STRING:
            return Quoted(self.contents[elements[0]])
        values: list[Any] = [self.get_argument(element) for element in elements]
        if key == MARKER_NAMED:
            return Named(values[0].text, values[1])
        if key == MARKER_CALL:
            return Call(values[0].text, tuple(values[1:]))
        if key in (MARKER_LIST, MARKER_RECORD):
            return Items(tuple(values), key == MARKER_RECORD)
        return Calls(tuple(values), key == MARKER_BARRED_CALLS)
