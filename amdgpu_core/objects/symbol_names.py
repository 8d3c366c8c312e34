"""Demangles C++ symbol names, and resolves the `--kernel` option."""

from collections.abc import Iterable

lazy from multi_demangle import demangle_symbol  # type: ignore[import-untyped]

from amdgpu_core.diagnostics import Rejected, nearest

REPLACED_SUFFIX = ".replaced"
"""`replace --kernel` appends it to the names of the old code and descriptor, which nothing uses."""
_MAX_LISTED_NAMES = 5


def demangle_name(name: str) -> str:
    """Return the C++ declaration that `name` encodes, or else `name`.

    The library limits its recursion and its output, which a short crafted name could otherwise make exponential.
    """
    return str(demangle_symbol(name)) if name.startswith("_Z") and name.isascii() else name


def select_name(names: Iterable[str], query: str, scope: str = "the file") -> str:
    """Return the member of `names` that `query` identifies. Raise Rejected unless there is exactly one.

    In order of precedence, `query` is the name, the demangled name with or without its parameters, or a part of either
    name. Spaces are ignored, since demanglers differ in them. `scope` names the origin of `names` in errors.
    """
    candidates = dict.fromkeys(names)
    if query in candidates:
        return query
    text = query.replace(" ", "")
    demangled_names = {name: demangle_name(name) for name in candidates if not name.endswith(REPLACED_SUFFIX)}
    compact_names = {name: demangled.replace(" ", "") for name, demangled in demangled_names.items()}
    matches = [name for name, compact in compact_names.items() if text and text in (compact, compact.partition("(")[0])]
    matches = matches or [name for name, compact in compact_names.items() if text and (text in name or text in compact)]
    if not matches:
        hint = nearest(query, candidates) or "`amdgpu info` lists the kernels"
        raise Rejected(f"{scope} has no kernel named {query}", hint, code="symbol")
    if len(matches) > 1:
        listing = "; ".join(demangled_names[name] for name in matches[:_MAX_LISTED_NAMES])
        hint = f"give more of the name: {listing}{'; ...' * (len(matches) > _MAX_LISTED_NAMES)}"
        raise Rejected(f"{query} matches {len(matches)} names", hint, code="symbol")
    return matches[0]
