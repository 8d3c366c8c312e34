"""Formats known line changes as a unified diff. `difflib` takes quadratic time to find them in generated code."""

from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO
from itertools import groupby, pairwise

_CONTEXT_LINES = 3


def format_unified_diff(path: bytes, lines: Sequence[bytes], changes: Mapping[int, Sequence[bytes]]) -> bytes:
    """`changes` has the lines that replace some of `lines`, by index."""
    if any(line.endswith(b"\r") for line in lines):
        lines, changes = _join_carriage_return_lines(lines, changes)
    path += b"\t" * (b" " in path)  # Without the tab, `patch` ends the name at its first space.
    shown = {
        index
        for changed, new_lines in changes.items()
        # A line that only has others inserted before it is context itself.
        for index in range(changed - _CONTEXT_LINES, changed + _CONTEXT_LINES + (new_lines[-1] != lines[changed]))
        if 0 <= index < len(lines)
    }
    output, shift = [b"--- %s\n+++ %s\n" % (path, path)] if changes else [], 0
    for _, run in groupby(enumerate(sorted(shown)), lambda pair: pair[1] - pair[0]):
        indices = [index for _, index in run]
        added_count = sum(len(changes[index]) - 1 for index in indices if index in changes)
        start, count = indices[0] + 1, len(indices)
        output.append(b"@@ -%d,%d +%d,%d @@\n" % (start, count, start + shift, count + added_count))
        for index in indices:
            for line in _mark_lines(lines[index], changes.get(index, [lines[index]])):
                output.append(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n")
        shift += added_count
    return b"".join(output)


def _join_carriage_return_lines(
    lines: Sequence[bytes], changes: Mapping[int, Sequence[bytes]]
) -> tuple[list[bytes], dict[int, list[bytes]]]:
    """Return `lines` and `changes` as `patch` counts lines: only LF ends one."""
    ends = [index for index, line in enumerate(lines, 1) if line.endswith(b"\n") or index == len(lines)]
    joined_lines, joined_changes = list[bytes](), {}
    for start, end in pairwise([0, *ends]):
        old_text = b"".join(lines[start:end])
        new_text = b"".join(line for index in range(start, end) for line in changes.get(index, [lines[index]]))
        if new_text != old_text:
            joined_changes[len(joined_lines)] = BytesIO(new_text).readlines()
        joined_lines.append(old_text)
    return joined_lines, joined_changes


def _mark_lines(old_line: bytes, new_lines: Sequence[bytes]) -> Iterator[bytes]:
    is_kept = new_lines[-1] == old_line
    if not is_kept:
        yield b"-" + old_line
    yield from (b"+" + line for line in new_lines[:-1])
    yield (b" " if is_kept else b"+") + new_lines[-1]
