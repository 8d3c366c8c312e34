"""The accumulated changes to a source's statements, which `asm/edits.py` applies during an assembly."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from operator import itemgetter

type Edit = Sequence[str | None]
"""The lines that replace a statement. None denotes the statement itself, and can only be the last."""


class EditScript:
    """Each line is one entry of the source map, so an index in an edited map identifies a statement or a line."""

    def __init__(self) -> None:
        self._edits: dict[int, list[str | None]] = {}
        """By index in the source map of the unedited source."""
        self._starts: list[tuple[int, int]] = []
        """For each edit in order: the index of its first line in the edited source map, and its key."""

    def add_edits(self, edits: Mapping[int, Edit]) -> None:
        """The keys of `edits` are indices in the source map that results from the script so far."""
        located = [(self._locate_entry(index), edits[index]) for index in sorted(edits, reverse=True)]
        for (key, position), edit in located:
            lines = self._edits.setdefault(key, [None])
            lines[position : position + 1] = [lines[position] if line is None else line for line in edit]
        self._starts, shift = [], 0
        for key in sorted(self._edits):
            self._starts.append((key + shift, key))
            shift += len(self._edits[key]) - 1

    def _locate_entry(self, index: int) -> tuple[int, int]:
        """Return the key of the edit that has or would have the entry at `index`, and its position there."""
        if not (count := bisect_right(self._starts, index, key=itemgetter(0))):
            return index, 0
        start, key = self._starts[count - 1]
        # Positions refer to the lines before `add_edits`, which locates every entry before it changes one.
        excess = index - start - len(self._edits[key])
        return (key, index - start) if excess < 0 else (key + 1 + excess, 0)

    def build_option(self) -> tuple[tuple[int, bytes, bool], ...]:
        """Return the value of `AssemblerOptions.edits`."""
        option = []
        for start, key in self._starts:
            lines = self._edits[key]
            text = "".join([f"{line}\n" for line in lines if line is not None])
            option.append((start, text.encode(errors="surrogateescape"), not lines or lines[-1] is not None))
        return tuple(option)
