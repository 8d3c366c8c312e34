"""The growable byte buffer of a section."""

from typing import Any, Final, final

from amdgpu_core.asm.location_table import LocationTable
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.elf.model import Section
from amdgpu_core.support import limits
from amdgpu_core.support.native import Buffer, copy_bytes, i64, load_word, slice_bytes, store_word

_WORD_SIZE: Final = 8
"""`storage` has this many bytes beyond `capacity`, so that a value of any size can be stored as a whole word."""
_MAX_SPARE_CAPACITY: Final = 1 << 16
"""A larger reserve is unnecessary: a bytearray over-allocates, and does so without touching the pages."""


def _truncate_value(value: i64, size: i64) -> i64:
    """Return the low `size` bytes of `value`. The shift is split so that it never reaches 64 bits."""
    two: i64 = 2
    return value & (two << 8 * size - 1) - 1


@final
class OutputSizeLimit:
    """The number of bytes that may still be allocated, shared by all sections."""

    bytes_left: i64

    def __init__(self) -> None:
        self.bytes_left = limits.OUTPUT_BYTES


@final
class SectionBuffer:
    section: Section
    """The ELF section, which receives the contents after the last pass."""
    symbol: Any
    """The `STT_SECTION` symbol, or None until a relocation needs it."""
    group: Any
    """The AsmSymbol that is the signature of the section's group, or None."""
    locations: LocationTable | None
    """None until `ObjectStreamer.record_location` adds a row."""
    has_instructions: bool
    storage: bytearray
    buffer: Buffer
    size: i64
    capacity: i64
    size_limit: OutputSizeLimit

    def __init__(self, section: Section, size_limit: OutputSizeLimit) -> None:
        self.section = section
        self.symbol = self.group = self.locations = None
        self.has_instructions = False
        self.size_limit = size_limit
        self._clear_storage()

    def _clear_storage(self) -> None:
        self.storage = bytearray(_WORD_SIZE)
        self.buffer = self.storage
        self.size = self.capacity = 0

    def reserve_bytes(self, count: i64) -> i64:
        """Append `count` zero bytes, and return the offset of the first."""
        offset: i64 = self.size
        if count > self.capacity - offset:
            self._grow_storage(count)
        self.size += count
        return offset

    def _grow_storage(self, count: i64) -> None:
        missing_bytes: i64 = count - (self.capacity - self.size)
        if missing_bytes > self.size_limit.bytes_left:
            raise limits.LimitExceededError(f"the output would be larger than {limits.OUTPUT_BYTES >> 20} MiB")
        added_bytes: i64 = max(
            missing_bytes, min(self.capacity + 256, _MAX_SPARE_CAPACITY, self.size_limit.bytes_left // 4)
        )
        self.size_limit.bytes_left -= added_bytes
        self.storage.resize(len(self.storage) + added_bytes)
        self.buffer = self.storage
        self.capacity += added_bytes

    def patch_bits(self, offset: i64, value: i64, size: i64) -> None:
        """OR the low `size` bytes of `value` into the reserved bytes at `offset`."""
        if size > 0:
            store_word(self.buffer, offset, load_word(self.buffer, offset) | _truncate_value(value, size))

    def emit_integer(self, value: i64, size: i64) -> None:
        """Append the low `size` bytes of `value` in little-endian order. `size` is 1 to 8."""
        offset: i64 = self.reserve_bytes(size)
        store_word(self.buffer, offset, _truncate_value(value, size))

    def emit_bytes(self, pattern: bytes, repeat_count: i64) -> None:
        if repeat_count < 0:
            raise Rejected(f"a count cannot be negative, but this is {repeat_count}")
        offset: i64 = self.reserve_bytes(len(pattern) * min(repeat_count, limits.OUTPUT_BYTES + 1))
        if repeat_count == 1:
            copy_bytes(self.buffer, offset, pattern, 0, len(pattern))
        elif pattern.strip(b"\0"):
            self.storage[offset : self.size] = pattern * repeat_count

    def swap_contents(self, other: SectionBuffer) -> None:
        self.storage, other.storage = other.storage, self.storage
        self.size, other.size = other.size, self.size
        self.capacity, other.capacity = other.capacity, self.capacity
        self.buffer = self.storage
        other.buffer = other.storage

    def get_contents(self) -> bytes:
        return slice_bytes(self.buffer, 0, self.size)

    def take_contents(self) -> bytes:
        """Return the contents without copying them, and leave the buffer empty."""
        self.storage.resize(self.size)
        contents: bytes = self.storage.take_bytes()
        self._clear_storage()
        return contents
