"""Finds the common lines of two listings.

`difflib` takes quadratic time on lines that repeat, as instructions do. This uses Myers' algorithm, which is minimal.
If a range needs more than `_MAX_EDIT_COUNT` edits, it is split at the lines that are unique on both sides, and what
remains is matched in steps of that many edits, so the time stays linear.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from difflib import Match, SequenceMatcher

_MAX_EDIT_COUNT = 256

type _Line = str | bytes
type _Run = tuple[int, int, int]
"""The start of common lines in each listing, and their number."""
type _Path = tuple[_Run, _Path] | None
"""A linked list, from the last run."""


class LineMatcher(SequenceMatcher[str]):
    """Provides the opcodes of `SequenceMatcher` for the matches of `match_lines`."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        runs: list[list[int]] = []
        for old_index, new_index in match_lines(old, new):
            if runs and runs[-1][0] + runs[-1][2] == old_index and runs[-1][1] + runs[-1][2] == new_index:
                runs[-1][2] += 1
            else:
                runs.append([old_index, new_index, 1])
        self._matches = [*map(Match._make, runs), Match(len(old), len(new), 0)]

    def get_matching_blocks(self) -> list[Match]:
        return self._matches


def match_lines(old: Sequence[_Line], new: Sequence[_Line]) -> list[tuple[int, int]]:
    """Return the indices of each pair of common lines, in ascending order."""
    common = set(old).intersection(new)
    old_indices, new_indices = ([index for index, line in enumerate(lines) if line in common] for lines in (old, new))
    runs = _match_range([old[index] for index in old_indices], [new[index] for index in new_indices], True)
    return [
        pair
        for old_start, new_start, size in runs
        for pair in zip(
            old_indices[old_start : old_start + size], new_indices[new_start : new_start + size], strict=True
        )
    ]


def _match_range(old: list[_Line], new: list[_Line], may_split: bool) -> list[_Run]:
    suffix_size, limit = 0, min(len(old), len(new))
    while suffix_size < limit and old[-1 - suffix_size] == new[-1 - suffix_size]:
        suffix_size += 1
    old, new, runs = old[: len(old) - suffix_size], new[: len(new) - suffix_size], list[_Run]()
    old_start = new_start = 0
    while old_start < len(old) and new_start < len(new):
        runs += _search_edits(old, new, old_start, new_start)
        old_start, new_start = runs[-1][0] + runs[-1][2], runs[-1][1] + runs[-1][2]
        if may_split and old_start < len(old) and new_start < len(new):
            may_split = False
            if anchors := _find_anchors(old, new):
                runs = _match_between_anchors(old, new, anchors)
                break
    return [*runs, (len(old), len(new), suffix_size)]


def _search_edits(old: list[_Line], new: list[_Line], old_start: int, new_start: int) -> list[_Run]:
    """Return the runs of the shortest path to the end of both lists, or of the one that gets furthest."""
    old_size, new_size = len(old), len(new)
    # By diagonal, which is the old index minus the new index: the furthest old index, and the path to it.
    frontier: dict[int, tuple[int, _Path]] = {old_start - new_start: (old_start, None)}
    best: _Path = None
    best_progress = -1
    for _ in range(_MAX_EDIT_COUNT + 1):
        next_frontier: dict[int, tuple[int, _Path]] = {}
        for diagonal, (start, path) in frontier.items():
            end, end_limit = start, min(old_size, new_size + diagonal)
            while end < end_limit and old[end] == new[end - diagonal]:
                end += 1
            extended = (start, start - diagonal, end - start), path
            if 2 * end - diagonal > best_progress:
                best, best_progress = extended, 2 * end - diagonal
            path = extended if end > start else path
            if end - diagonal < new_size and (
                diagonal - 1 not in next_frontier or next_frontier[diagonal - 1][0] < end
            ):
                next_frontier[diagonal - 1] = end, path
            if end < old_size:
                next_frontier[diagonal + 1] = end + 1, path
        if best_progress == old_size + new_size:
            break
        frontier = next_frontier
    runs = []
    while best is not None:
        run, best = best
        runs.append(run)
    return runs[::-1]


def _find_anchors(old: list[_Line], new: list[_Line]) -> list[tuple[int, int]]:
    """Return the longest ascending sequence of the lines that occur once in each list."""
    old_counts, new_counts = Counter(old), Counter(new)
    new_indices = {line: index for index, line in enumerate(new) if new_counts[line] == old_counts[line] == 1}
    tails: list[int] = []
    paths: list[_Path] = [None]
    for old_index, line in enumerate(old):
        if (new_index := new_indices.get(line)) is not None:
            length = bisect_left(tails, new_index)
            tails[length : length + 1] = [new_index]
            paths[length + 1 : length + 2] = [((old_index, new_index, 1), paths[length])]
    anchors, path = [], paths[-1]
    while path is not None:
        run, path = path
        anchors.append(run[:2])
    return anchors[::-1]


def _match_between_anchors(old: list[_Line], new: list[_Line], anchors: list[tuple[int, int]]) -> list[_Run]:
    runs: list[_Run] = []
    old_start = new_start = 0
    for old_end, new_end in [
        *((old_index + 1, new_index + 1) for old_index, new_index in anchors),
        (len(old), len(new)),
    ]:
        inner_runs = _match_range(old[old_start:old_end], new[new_start:new_end], False)
        runs += [(old_start + old_index, new_start + new_index, size) for old_index, new_index, size in inner_runs]
        old_start, new_start = old_end, new_end
    return runs
