"""Directive handlers. Each module has a table `DIRECTIVES` that maps a directive to the function that parses it.

The modules are imported in the order of `_DIRECTIVE_MODULES`, only until one defines the requested directive.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from importlib import import_module
from itertools import islice

from amdgpu_core.diagnostics import Rejected, are_suggestions_enabled, nearest
from amdgpu_core.syntax.sources import SourceError

# These are part of the compiled extension that imports this module, so an eager import would be circular.
lazy from amdgpu_core.asm.parser import AsmParser
lazy from amdgpu_core.syntax.identifiers import Identifier

type DirectiveHandler = Callable[[AsmParser], object]

_MAX_MACRO_SEARCH_COUNT = 5000
"""The number of macros that are searched for a name to suggest."""
_CONTROL_MODULES = ("control", "kernel_blocks")
"""The directives that change the input stream. Their handlers check for the end of the statement themselves."""
_DIRECTIVE_MODULES = (
    "control",
    "symbols",
    "data",
    "sections",
    "kernels",
    "other_abis",
    "debug",
    "layout",
    "function_info",
    "kernel_blocks",
    "symbol_versions",
)


def _load_tables() -> Iterator[tuple[str, Mapping[str, DirectiveHandler]]]:
    return ((module_name, import_module(f"{__name__}.{module_name}").DIRECTIVES) for module_name in _DIRECTIVE_MODULES)


@lru_cache(maxsize=1024)
def find_directive(name: str) -> tuple[DirectiveHandler, bool] | None:
    """Return the handler for the lowercase `name` and whether it is a control directive, or None if it is unknown."""
    for module_name, table in _load_tables():
        if name in table:
            return table[name], module_name in _CONTROL_MODULES
    return None


def make_unknown_directive_error(parser: AsmParser, directive: Identifier) -> Rejected:
    candidates = [name for _, table in _load_tables() for name in table]
    if are_suggestions_enabled():
        identifiers = islice(parser.context.identifiers.macro_identifiers, _MAX_MACRO_SEARCH_COUNT)
        candidates += [identifier.text for identifier in identifiers if identifier.macro]
    layout = parser.context.instruction_set and parser.context.instruction_set.descriptor
    settings = layout.directives if layout and parser.kernel_blocks else ()
    message, hint = f"unknown directive or macro {directive.text}", nearest(directive.text, [*candidates, *settings])
    if layout and directive.text in layout.directives:
        message = f"{directive.text} is outside a kernel descriptor"
        hint = "move it into an .amdhsa_kernel block or a .kernel block"
    elif (opening_directive := directive.text.replace(".end_", ".", 1)) in candidates:
        message, hint = f"no {opening_directive} is open here", ""
    start = parser.lexer.statement_start
    return SourceError(message, start, start + directive.length, hint)
