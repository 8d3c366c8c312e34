"""An open-addressing hash map keyed by two 64-bit integers, for the caches on hot paths."""

from _thread import allocate_lock
from typing import Any, Final, final

from amdgpu_core.support.native import Words, as_words, i64, wrap_i64

HASH_MULTIPLIER: Final = 0x2545F4914F6CDD1D
"""The multiplier for multiplicative hashing: the high bits of the product are the hash."""
_SECOND_HASH_MULTIPLIER: Final = 0x5851F42D4C957F2D
_ENTRY_WORDS: Final = 3
"""An entry is `value + 1`, where 0 marks an empty bucket, followed by the two words of its key."""
_write_lock = allocate_lock()


@final
class IntPairMap:
    """Maps a pair of integers to a non-negative integer or to an object.

    Thread-safe without a lock for readers: entries are immutable, and growing replaces `table` in a single store.
    """

    table: Words
    """The bucket index mask, followed by the buckets. A single flat array minimizes cache misses."""
    values: list[Any]
    storage: bytearray
    count: i64

    def __init__(self) -> None:
        self.values, self.count = [], 0
        self.storage = _allocate_table(4)
        self.table = as_words(self.storage)

    def get_int(self, first: i64, second: i64) -> i64:
        """Return the integer stored under the key, or -1."""
        table: Words = self.table
        first, second = wrap_i64(first), wrap_i64(second)
        bucket: i64 = _hash_pair(first, second)
        while True:
            entry_index: i64 = 1 + _ENTRY_WORDS * (bucket & table[0])
            biased_value: i64 = table[entry_index]
            if not biased_value or (table[entry_index + 1] == first and table[entry_index + 2] == second):
                return biased_value - 1
            bucket += 1

    def get_object(self, first: i64, second: i64) -> Any:
        """Return the object stored under the key, or None."""
        index: i64 = self.get_int(first, second)
        return None if index < 0 else self.values[index]

    def list_keys(self) -> list[tuple[int, int]]:
        keys: list[tuple[int, int]] = []
        bucket: i64
        for bucket in range(self.table[0] + 1):
            entry_index: i64 = 1 + _ENTRY_WORDS * bucket
            if self.table[entry_index]:
                keys.append((self.table[entry_index + 1], self.table[entry_index + 2]))
        return keys

    def put_int(self, first: i64, second: i64, value: i64) -> None:
        with _write_lock:
            self._add_entry(first, second, value)

    def put_object(self, first: i64, second: i64, value: Any) -> None:
        with _write_lock:
            self.values.append(value)
            self._add_entry(first, second, len(self.values) - 1)

    def _add_entry(self, first: i64, second: i64, value: i64) -> None:
        self.count += 1
        bucket_count: i64 = self.table[0] + 1
        if 2 * self.count > bucket_count:
            new_storage: bytearray = _allocate_table(4 * bucket_count)
            new_table: Words = as_words(new_storage)
            bucket: i64
            for bucket in range(bucket_count):
                entry_index: i64 = 1 + _ENTRY_WORDS * bucket
                if self.table[entry_index]:
                    _insert_entry(
                        new_table, self.table[entry_index + 1], self.table[entry_index + 2], self.table[entry_index] - 1
                    )
            self.table = new_table
            self.storage = new_storage
        _insert_entry(self.table, wrap_i64(first), wrap_i64(second), value)


def _allocate_table(bucket_count: i64) -> bytearray:
    storage: bytearray = bytearray(8 * (1 + _ENTRY_WORDS * bucket_count))
    table: Words = as_words(storage)
    table[0] = bucket_count - 1
    return storage


def _hash_pair(first: i64, second: i64) -> i64:
    return first * HASH_MULTIPLIER + second * _SECOND_HASH_MULTIPLIER >> 40


def _insert_entry(table: Words, first: i64, second: i64, value: i64) -> None:
    bucket: i64 = _hash_pair(first, second)
    while table[1 + _ENTRY_WORDS * (bucket & table[0])]:
        bucket += 1
    entry_index: i64 = 1 + _ENTRY_WORDS * (bucket & table[0])
    table[entry_index + 1], table[entry_index + 2] = first, second
    table[entry_index] = value + 1  # written last, because readers take no lock
