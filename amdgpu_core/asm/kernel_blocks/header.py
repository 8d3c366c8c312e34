"""Parses the name and the options of `.kernel`."""

import math

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.options import INSERT_DELAYS, INSERT_NOPS, INSERT_WAITS, RELAX_BRANCHES
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.lexer import END_OF_STATEMENT
from amdgpu_core.syntax.sources import SourceError, decode_text

_DIMENSION_COUNT = 3
_OPTIONAL_TRANSFORMS = {"waits": INSERT_WAITS | INSERT_NOPS, "delays": INSERT_DELAYS}


class KernelHeader(Record):
    name: str
    source_name: str
    """The name as it is written, with any quotes."""
    source_range: SourceRange
    workgroup_size: tuple[int, ...] = ()
    """The maximum number of work-items, or the size in three dimensions, or empty."""
    transforms: int = INSERT_WAITS | INSERT_NOPS | INSERT_DELAYS | RELAX_BRANCHES

    @property
    def required_size(self) -> tuple[int, ...]:
        return self.workgroup_size if len(self.workgroup_size) == _DIMENSION_COUNT else ()


def parse_header(parser: AsmParser, max_workgroup_size: int) -> KernelHeader:
    """An invalid option is reported and ignored, so that the body of the block causes no further errors."""
    lexer = parser.lexer
    lexer.peek_char()
    start = lexer.position
    name = lexer.expect_identifier("the kernel's name")
    source_name = decode_text(lexer.get_slice(start, lexer.position))
    header = KernelHeader(name.text, source_name, parser.diagnostics.get_statement_range())
    seen_options: set[str] = set()
    try:
        while lexer.peek_char() != END_OF_STATEMENT:
            lexer.accept_char(ord(","))
            header = _parse_option(parser, header, seen_options, max_workgroup_size)
    except Rejected as error:
        parser.diagnostics.report_error(error)
        lexer.skip_statement()
    return header


def _parse_option(parser: AsmParser, header: KernelHeader, seen_options: set[str], max_size: int) -> KernelHeader:
    lexer = parser.lexer
    lexer.peek_char()
    start = lexer.position
    option = lexer.expect_identifier("an option").text.lower()
    if option != "workgroup_size" and option not in _OPTIONAL_TRANSFORMS:
        hint = "the options are workgroup_size, waits and delays"
        raise SourceError(f"unknown option {option} of .kernel", start, lexer.position, hint)
    if option in seen_options:
        raise SourceError(f"{option} is given twice", start, lexer.position)
    seen_options.add(option)
    lexer.expect_char(ord("="))
    if option == "workgroup_size":
        return header._replace(workgroup_size=_parse_workgroup_size(parser, start, max_size))
    mode = lexer.expect_identifier("auto or manual").text.lower()
    if mode not in ("auto", "manual"):
        raise SourceError(f"{option} is auto or manual, not {mode}", start, lexer.position)
    return header._replace(transforms=header.transforms & ~_OPTIONAL_TRANSFORMS[option]) if mode == "manual" else header


def _parse_workgroup_size(parser: AsmParser, start: int, max_size: int) -> tuple[int, ...]:
    lexer = parser.lexer
    is_list = lexer.accept_char(ord("["))
    sizes = [parser.expression_parser.parse_absolute()]
    if is_list:
        while len(sizes) < _DIMENSION_COUNT and lexer.accept_char(ord(",")):
            sizes.append(parser.expression_parser.parse_absolute())
        lexer.expect_char(ord("]"))
    if min(sizes) < 1 or math.prod(sizes) > max_size:
        message = f"workgroup_size is {' by '.join(map(str, sizes))}, but a work-group has 1 to {max_size} work-items"
        raise SourceError(message, start, lexer.get_token_end(), "", "kernel-block")
    return (*sizes, 1, 1)[:_DIMENSION_COUNT] if is_list else tuple(sizes)
