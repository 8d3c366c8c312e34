"""A priority queue of machine integers for worklists. With `heapq`, boxing would take longer than visiting a block."""

from typing import Final, final

from amdgpu_core.support.native import Words, as_words, i64

_INITIAL_CAPACITY: Final = 16


@final
class IntHeap:
    """A binary min-heap."""

    storage: bytearray
    values: Words
    size: i64

    def __init__(self) -> None:
        self.storage = bytearray(8 * _INITIAL_CAPACITY)
        self.values, self.size = as_words(self.storage), 0

    def push_value(self, value: i64) -> None:
        if 8 * self.size == len(self.storage):
            self.storage = self.storage * 2
            self.values = as_words(self.storage)
        index: i64 = self.size
        self.size += 1
        while index and self.values[index - 1 >> 1] > value:
            self.values[index] = self.values[index - 1 >> 1]
            index = index - 1 >> 1
        self.values[index] = value

    def pop_minimum(self) -> i64:
        """The heap must not be empty."""
        minimum: i64 = self.values[0]
        self.size -= 1
        last: i64 = self.values[self.size]
        index: i64 = 0
        child: i64 = 1
        while child < self.size:
            if child + 1 < self.size and self.values[child + 1] < self.values[child]:
                child += 1
            if self.values[child] >= last:
                break
            self.values[index] = self.values[child]
            index, child = child, 2 * child + 1
        self.values[index] = last
        return minimum
