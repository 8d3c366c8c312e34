"""Directives that control the input stream: conditionals, macros, repeats and includes."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any, final

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.support import limits
from amdgpu_core.support.native import Borrowed, i64
from amdgpu_core.syntax.escapes import unescape_string
from amdgpu_core.syntax.expression_tree import (
    EQUAL,
    GREATER,
    GREATER_EQUAL,
    LESS,
    LESS_EQUAL,
    NOT_EQUAL,
    apply_operator,
)
from amdgpu_core.syntax.identifiers import Identifier
from amdgpu_core.syntax.lexer import END_OF_STATEMENT, InputFrame, Lexer
from amdgpu_core.syntax.macros import (
    BLOCK_ENDIF,
    BLOCK_IF,
    BLOCK_REPEAT,
    Macro,
    MacroBody,
    is_value_omitted,
    parse_macro_value,
    skip_to_block_end,
)
from amdgpu_core.syntax.sources import decode_text, normalize_source, read_regular_file

# Conditionals


@final
class _ConditionalState:
    frame: InputFrame
    start: i64
    has_else: bool


def parse_if(parser: AsmParser) -> None:
    begin_conditional(None, True, parser)


def begin_conditional(predicate: Callable[[AsmParser], bool] | None, expected: bool, parser: AsmParser) -> None:
    """Open a conditional, whose first branch is taken if `predicate` returns `expected`."""
    if parser.conditional_depth == len(parser.conditional_stack):
        parser.conditional_stack.append(_ConditionalState())
    conditional: Borrowed[_ConditionalState] = parser.conditional_stack[parser.conditional_depth]
    conditional.frame, conditional.start, conditional.has_else = parser.lexer.frame, parser.lexer.statement_start, False
    parser.conditional_depth += 1
    if not _evaluate_condition(parser, predicate, expected):
        _skip_branches(parser, False)


def _evaluate_condition(parser: AsmParser, predicate: Callable[[AsmParser], bool] | None, expected: bool) -> bool:
    """Return whether parsing continues here: if `predicate`, or for None an expression, evaluates to `expected`.

    After an error, skip past `.endif` and return True, because either branch could cause spurious errors.
    """
    try:
        result: bool = parser.expression_parser.parse_absolute() != 0 if predicate is None else predicate(parser)
        parser.lexer.expect_end()
    except Rejected as error:
        parser.recover_from_error(error)
        _skip_branches(parser, True)
        return True
    return result == expected


def _skip_branches(parser: AsmParser, is_branch_taken: bool) -> None:
    """Skip to the first branch whose condition is true, or past `.endif` if `is_branch_taken`."""
    lexer: Lexer = parser.lexer
    while skip_to_block_end(lexer, BLOCK_IF):
        lexer.statement_start = lexer.position
        directive: Identifier = lexer.read_identifier()
        if directive.block_kind == BLOCK_ENDIF:
            parse_endif(parser)
            return
        _enter_branch(parser, directive.length == len(".else"))
        if is_branch_taken:
            _skip_branch_header(parser, directive.length == len(".else"))
        elif directive.length == len(".else"):
            lexer.expect_end()
            return
        elif _evaluate_condition(parser, None, True):
            return
    _report_missing_endif(parser)


def _get_innermost_conditional(parser: AsmParser) -> _ConditionalState:
    if not parser.conditional_depth:
        raise Rejected("no .if is open here", code="syntax")
    conditional: Borrowed[_ConditionalState] = parser.conditional_stack[parser.conditional_depth - 1]
    return conditional


def _pop_conditional(parser: AsmParser) -> _ConditionalState:
    conditional: _ConditionalState = _get_innermost_conditional(parser)
    parser.conditional_depth -= 1
    return conditional


def _enter_branch(parser: AsmParser, is_else: bool) -> None:
    conditional: _ConditionalState = _get_innermost_conditional(parser)
    if conditional.has_else:
        parser.diagnostics.report_error(Rejected("no branch can follow the .else of a conditional", code="syntax"))
    conditional.has_else = conditional.has_else or is_else


def parse_else(is_else: bool, parser: AsmParser) -> None:
    _enter_branch(parser, is_else)
    _skip_branch_header(parser, is_else)
    _skip_branches(parser, True)


def _skip_branch_header(parser: AsmParser, is_else: bool) -> None:
    """Skip the rest of the `.else` or `.elseif` of a branch that is not taken. `.else if` is an error even there."""
    if is_else and parser.lexer.peek_char() != END_OF_STATEMENT:
        parser.diagnostics.report_error(parser.lexer.make_expected_error("the end of the line"))
    parser.lexer.skip_statement()


def parse_endif(parser: AsmParser) -> None:
    _pop_conditional(parser)
    parser.lexer.expect_end()


def report_open_conditionals(parser: AsmParser) -> None:
    """Report an error for each conditional that is still open at the end of the source."""
    while parser.conditional_depth:
        _report_missing_endif(parser)


def _report_missing_endif(parser: AsmParser) -> None:
    conditional: _ConditionalState = _pop_conditional(parser)
    source_range: SourceRange = SourceRange(conditional.frame, conditional.start, conditional.start + len(".if"))
    parser.diagnostics.report_error(
        Rejected("unterminated conditional: no .endif follows", code="syntax"), source_range
    )


def evaluate_zero_comparison(operator: i64, parser: AsmParser) -> bool:
    return apply_operator(operator, parser.expression_parser.parse_absolute(), 0) != 0


def evaluate_ifdef(parser: AsmParser) -> bool:
    name: Identifier = parser.lexer.expect_identifier("a symbol")
    if name.symbol is None or not name.symbol.is_defined:
        return (name.text, None) in parser.streamer.sections  # A section's name is a symbol for its start.
    if name.symbol.special_section:
        return False
    if name.symbol.expr is None:
        return True
    # Sources undefine a symbol by assigning an undefined symbol to it.
    value = parser.expression_parser.evaluator.evaluate_relocatable(name.symbol.expr)
    return value is None or value.added_symbol is None or value.added_symbol.is_defined


def evaluate_ifb(parser: AsmParser) -> bool:
    return not parser.lexer.read_rest_of_statement()


def evaluate_ifc(parser: AsmParser) -> bool:
    lexer: Lexer = parser.lexer
    lexer.peek_char()
    start: i64 = lexer.position
    end: i64 = start
    while lexer.peek_char() not in b",\n":
        end = lexer.position = lexer.skip_quoted(lexer.position)
    lexer.expect_char(ord(","))
    return lexer.get_slice(start, end) == lexer.read_rest_of_statement()


def evaluate_ifeqs(parser: AsmParser) -> bool:
    first = parser.lexer.expect_raw_string()
    parser.lexer.expect_char(ord(","))
    return first == parser.lexer.expect_raw_string()


# Macros and repeats


def _push_frame(parser: AsmParser, frame: InputFrame) -> None:
    frame.conditional_depth = parser.conditional_depth
    parser.lexer.push_frame(frame)


def parse_macro(parser: AsmParser) -> None:
    name: Identifier = parser.lexer.expect_identifier("the macro's name")
    source_range: SourceRange = parser.diagnostics.get_statement_range()
    macro: Macro = Macro(name.text, parser.lexer)
    if name.macro is not None:
        hint = f"remove the earlier definition with .purgem {name.text}"
        error = Rejected(f"macro {name.text} is already defined", hint, code="macro")
        parser.diagnostics.report_error(error, source_range)
    name.macro = macro
    parser.context.identifiers.macro_identifiers[name] = None


def parse_purgem(parser: AsmParser) -> None:
    name: Identifier = parser.lexer.expect_identifier("the macro's name")
    if name.macro is None:
        raise Rejected(f"{name.text} is not a macro", code="macro")
    name.macro = None
    parser.lexer.expect_end()


def instantiate_macro(parser: AsmParser, macro: Macro) -> None:
    text: bytes
    if not parser.is_altmacro and macro.accept_cached_call(parser.lexer):
        text = macro.last_expansion
    else:
        start: i64 = parser.lexer.position
        arguments = macro.parse_arguments(parser.expression_parser, parser.is_altmacro)
        text = _expand_body(parser, macro.body, arguments, macro.call_count)
        if not parser.is_altmacro:
            macro.cache_call(parser.lexer, start, text)
    parser.macro_call_count += 1
    macro.call_count += 1
    _push_frame(parser, macro.body.create_frame(text, macro.note_text))


def _expand_body(parser: AsmParser, body: MacroBody, arguments: list[bytes], local_count: i64) -> bytes:
    bare_names = parser.is_altmacro and not parser.context.previous_pass.uses_legacy_altmacro
    text = body.expand_text(parser.lexer, arguments, parser.macro_call_count, local_count, bare_names)
    parser.has_replaced_keyword = parser.has_replaced_keyword or body.replaces_keyword
    return text


def parse_exitm(parser: AsmParser) -> None:
    """Exit the innermost macro or repeat."""
    lexer: Lexer = parser.lexer
    lexer.expect_end()
    if lexer.frame.definition_frame is None:
        raise Rejected(".exitm is outside any macro", code="syntax")
    parser.conditional_depth = min(parser.conditional_depth, lexer.frame.conditional_depth)
    lexer.pop_frame()


def parse_altmacro(is_enabled: bool, parser: AsmParser) -> None:
    parser.is_altmacro = is_enabled
    parser.lexer.expect_end()


def parse_rept(parser: AsmParser) -> None:
    lexer: Lexer = parser.lexer
    try:
        count: i64 = parser.expression_parser.parse_absolute()
        lexer.expect_end()
        if count < 0:
            raise Rejected(f"the repeat count {count} is negative")
    except Rejected as error:  # skip the body, so that its lines cause no more errors
        parser.recover_from_error(error)
        count = 0
    body: MacroBody = MacroBody(lexer, BLOCK_REPEAT, [])
    if body.depends_on_iteration():
        lexer.consume_expansion_bytes(body.end - body.start, count)
        _expand_iterations(parser, body, [[]] * count, "in .rept")
    elif count:
        frame: InputFrame = body.create_frame(lexer.frame.text, "in .rept")
        frame.start, frame.end, frame.repeat_count = body.start, body.end, count - 1
        _push_frame(parser, frame)


def parse_irp(by_character: bool, parser: AsmParser) -> None:
    lexer: Lexer = parser.lexer
    parameter: Identifier = lexer.expect_identifier("the name of a parameter")
    lexer.accept_char(ord(","))
    values = []
    value_count: i64 = 0
    while lexer.peek_char() != END_OF_STATEMENT:
        value: bytes = parse_macro_value(parser.expression_parser, parser.is_altmacro, False)
        values.append(value)
        if value or not is_value_omitted(lexer):
            value_count = len(values)
        lexer.accept_char(ord(","))
    del values[value_count:]  # Omitted values at the end, as from a macro's unused parameters, have no iteration.
    if by_character:
        values = [bytes([byte]) for byte in b"".join(values)]
    body: MacroBody = MacroBody(lexer, BLOCK_REPEAT, [parameter.raw_text])
    lexer.consume_expansion_bytes(body.end - body.start, len(values))
    _expand_iterations(parser, body, [[text] for text in values], "in .irpc" if by_character else "in .irp")


def _expand_iterations(parser: AsmParser, body: MacroBody, argument_lists: list[Any], note_text: str) -> None:
    texts = [
        _expand_body(parser, body, argument_lists[index], index) for index in range(len(argument_lists) - 1, -1, -1)
    ]
    if texts:
        frame: InputFrame = body.create_frame(texts.pop(), note_text)
        frame.pending_texts = texts
        _push_frame(parser, frame)


def reject_unmatched_end(opening_directive: str, parser: AsmParser) -> None:
    raise Rejected(f"no {opening_directive} is open here", code="syntax")


# Includes and user diagnostics


def load_include_file(parser: AsmParser) -> tuple[str, bytes]:
    """Parse a quoted file name, and return the file's path and content.

    The search order is the working directory, the `-I` directories, and the directory of the current file.
    """
    name = os.fsdecode(parser.lexer.expect_string())
    directories = ["", *parser.context.options.include_dirs, os.path.dirname(parser.lexer.frame.file)]
    read_include = parser.context.options.read_include or read_regular_file
    for directory in directories:
        path = os.path.join(directory, name)
        if path not in parser.included_files and (content := read_include(path)) is not None:
            parser.included_files[path] = content
        if path in parser.included_files:
            return path, parser.included_files[path]
    searched = ", ".join(dict.fromkeys([directory or "." for directory in directories]))
    raise Rejected(f"cannot find the file {name}", f"searched {searched}; add directories with -I", code="file")


def parse_include(parser: AsmParser) -> None:
    path, content = load_include_file(parser)
    parser.lexer.expect_end()
    if parser.lexer.frame.include_depth >= limits.INCLUDE_DEPTH:
        message = f"includes are nested more than {limits.INCLUDE_DEPTH} deep"
        raise limits.LimitExceededError(message, "does a file include itself?")
    frame: InputFrame = InputFrame(normalize_source(content), path, "included from here")
    frame.include_depth = 1
    _push_frame(parser, frame)


def parse_end(parser: AsmParser) -> None:
    parser.lexer.expect_end()
    parser.is_ended = True


def _parse_message(lexer: Lexer) -> str:
    """Parse a string. If it has an invalid escape, as a Windows path may, return it with its backslashes."""
    raw_text: bytes = lexer.expect_raw_string()
    try:
        return decode_text(unescape_string(raw_text))
    except Rejected:
        return decode_text(raw_text)


def parse_user_diagnostic(severity: str, parser: AsmParser) -> None:
    lexer: Lexer = parser.lexer
    has_message: bool = lexer.peek_char() != END_OF_STATEMENT
    message = _parse_message(lexer) if has_message else f"{severity} directive in the source"
    lexer.expect_end()
    if severity == "error":
        raise Rejected(message, code="user")
    parser.diagnostics.report_warning(Rejected(message, code="user"))


def parse_abort(parser: AsmParser) -> None:
    parser.diagnostics.abort_pass()
    reason = decode_text(parser.lexer.read_rest_of_statement())
    raise Rejected(f"assembly stopped by .abort {reason}".strip(), code="user")


def parse_print(parser: AsmParser) -> None:
    message = _parse_message(parser.lexer)
    parser.lexer.expect_end()
    note = Rejected(message, code="print")
    parser.diagnostics.report_diagnostic(note, parser.diagnostics.get_statement_range(), "note")


DIRECTIVES: dict[str, Callable[[AsmParser], None]] = {
    ".if": parse_if,
    **{
        name: partial(begin_conditional, partial(evaluate_zero_comparison, operator), True)
        for name, operator in {
            ".ifne": NOT_EQUAL,
            ".ifeq": EQUAL,
            ".ifge": GREATER_EQUAL,
            ".ifgt": GREATER,
            ".ifle": LESS_EQUAL,
            ".iflt": LESS,
        }.items()
    },
    ".ifdef": partial(begin_conditional, evaluate_ifdef, True),
    ".ifndef": partial(begin_conditional, evaluate_ifdef, False),
    ".ifnotdef": partial(begin_conditional, evaluate_ifdef, False),
    ".ifb": partial(begin_conditional, evaluate_ifb, True),
    ".ifnb": partial(begin_conditional, evaluate_ifb, False),
    ".ifc": partial(begin_conditional, evaluate_ifc, True),
    ".ifnc": partial(begin_conditional, evaluate_ifc, False),
    ".ifeqs": partial(begin_conditional, evaluate_ifeqs, True),
    ".ifnes": partial(begin_conditional, evaluate_ifeqs, False),
    ".else": partial(parse_else, True),
    ".elseif": partial(parse_else, False),
    ".endif": parse_endif,
    ".macro": parse_macro,
    ".purgem": parse_purgem,
    ".exitm": parse_exitm,
    ".endm": partial(reject_unmatched_end, ".macro"),
    ".endmacro": partial(reject_unmatched_end, ".macro"),
    ".altmacro": partial(parse_altmacro, True),
    ".noaltmacro": partial(parse_altmacro, False),
    ".rept": parse_rept,
    ".rep": parse_rept,
    ".irp": partial(parse_irp, False),
    ".irpc": partial(parse_irp, True),
    ".endr": partial(reject_unmatched_end, ".rept"),
    ".include": parse_include,
    ".end": parse_end,
    ".err": partial(parse_user_diagnostic, "error"),
    ".error": partial(parse_user_diagnostic, "error"),
    ".warning": partial(parse_user_diagnostic, "warning"),
    ".abort": parse_abort,
    ".print": parse_print,
}
