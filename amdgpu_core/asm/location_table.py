"""The source ranges of a section's bytes: the part of a source map that the checker needs, in a seventh of the size."""

from typing import Final, final

from amdgpu_core.support.native import Buffer, i64, load_dword, python_function, store_dword
from amdgpu_core.syntax.lexer import InputFrame

_OFFSET_FIELD, _START_FIELD, _END_FIELD, _FRAME_FIELD, _ROW_SIZE = 0, 4, 8, 12, 16
"""The dwords of a row. The last is twice an index into `frames`, plus 1 for an instruction."""
_INITIAL_ROW_COUNT: Final = 16


@final
class LocationTable:
    """One row for each statement that emitted bytes."""

    storage: bytearray
    rows: Buffer
    row_count: i64
    frames: list[InputFrame]
    last_frame: InputFrame | None

    def __init__(self) -> None:
        self.storage = bytearray(_ROW_SIZE * _INITIAL_ROW_COUNT)
        self.rows, self.row_count, self.frames, self.last_frame = self.storage, 0, [], None

    def add_row(self, offset: i64, frame: InputFrame, start: i64, end: i64, is_instruction: bool) -> None:
        position: i64 = _ROW_SIZE * self.row_count
        if position == len(self.storage):
            self.storage.resize(2 * position)
            self.rows = self.storage
        if frame is not self.last_frame:
            self.last_frame = frame
            self.frames.append(frame)
        store_dword(self.rows, position + _OFFSET_FIELD, offset)
        store_dword(self.rows, position + _START_FIELD, start)
        store_dword(self.rows, position + _END_FIELD, end)
        store_dword(self.rows, position + _FRAME_FIELD, 2 * (len(self.frames) - 1) + is_instruction)
        self.row_count += 1

    @python_function
    def sort_rows(self) -> None:
        """Order the rows by offset. Only subsections add them in another order."""
        indices = sorted(range(self.row_count), key=self.get_offset)
        rows = b"".join([self.storage[_ROW_SIZE * index : _ROW_SIZE * (index + 1)] for index in indices])
        self.storage = bytearray(rows.ljust(len(self.storage), b"\0"))
        self.rows = self.storage

    def find_row(self, offset: i64) -> i64:
        """Return the index of the last row that starts at or before `offset`. The table must not be empty."""
        low: i64 = 0
        high: i64 = self.row_count
        while high - low > 1:
            middle: i64 = low + high >> 1
            if self.get_offset(middle) <= offset:
                low = middle
            else:
                high = middle
        return low

    def get_offset(self, index: i64) -> i64:
        return load_dword(self.rows, _ROW_SIZE * index + _OFFSET_FIELD)

    def is_instruction(self, index: i64) -> bool:
        return load_dword(self.rows, _ROW_SIZE * index + _FRAME_FIELD) & 1 != 0

    def get_source_range(self, index: i64) -> tuple[InputFrame, int, int]:
        position: i64 = _ROW_SIZE * index
        frame = self.frames[load_dword(self.rows, position + _FRAME_FIELD) >> 1]
        return frame, load_dword(self.rows, position + _START_FIELD), load_dword(self.rows, position + _END_FIELD)
