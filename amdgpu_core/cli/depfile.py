"""Dependency files, in the syntax that make and ninja share."""

from collections.abc import Iterable
lazy import re

from amdgpu_core.cli.console import STANDARD_STREAM, UsageError


def escape_path(path: str) -> str:
    if set(path).isdisjoint("\n\r \t#:$"):  # importing `re` would take a tenth of a short run
        return path
    if "\n" in path or "\r" in path:
        raise UsageError(f"a depfile cannot list the path {path}, which contains a line break")
    return re.sub(r"(\\*)([ \t#:])", r"\1\1\\\2", path).replace("$", "$$")


def format_make_rule(escaped_goal: str, input_paths: Iterable[str], include_paths: Iterable[str]) -> str:
    """Return the rule, and an empty rule for each include so that make does not fail if the include is deleted."""
    escaped_includes = [escape_path(path) for path in dict.fromkeys(include_paths)]
    prerequisites = [escape_path(path) for path in input_paths if path != STANDARD_STREAM] + escaped_includes
    return f"{escaped_goal}: {' '.join(prerequisites)}\n" + "".join(f"{path}:\n" for path in escaped_includes)
