"""Debug information directives. Their implementation is in asm/dwarf."""

from collections.abc import Callable

from amdgpu_core.asm.dwarf import cfi
from amdgpu_core.asm.dwarf.line_program import parse_loc
from amdgpu_core.asm.dwarf.line_table import parse_loc_label, parse_numbered_file
from amdgpu_core.asm.parser import AsmParser


def parse_file(parser: AsmParser) -> None:
    if parser.lexer.peek_char() == ord('"'):
        parser.lexer.expect_string()  # as in LLVM, an unnumbered .file emits nothing
    else:
        parse_numbered_file(parser)


DIRECTIVES: dict[str, Callable[[AsmParser], None]] = {
    ".file": parse_file,
    ".loc": parse_loc,
    ".loc_label": parse_loc_label,
    **cfi.DIRECTIVES,
}
