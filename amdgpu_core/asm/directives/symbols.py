"""Directives that define symbols or set their attributes."""

from collections.abc import Callable
from functools import partial

from amdgpu_core.asm.directives.data import decode_log2_alignment, parse_org
from amdgpu_core.asm.fixups import Fixup
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.sections import SectionBuffer
from amdgpu_core.diagnostics import Rejected, nearest
from amdgpu_core.objects.elf import model
from amdgpu_core.support.native import i64, python_class
from amdgpu_core.syntax.expression_tree import SYMBOL, Expr, make_constant_expr
from amdgpu_core.syntax.identifiers import AsmSymbol, Identifier
from amdgpu_core.syntax.lexer import END_OF_STATEMENT, Lexer

_SYMBOL_TYPES = {
    "function": model.STT_FUNC,
    "STT_FUNC": model.STT_FUNC,
    "object": model.STT_OBJECT,
    "STT_OBJECT": model.STT_OBJECT,
    "common": model.STT_OBJECT,
    "STT_COMMON": model.STT_OBJECT,
    "tls_object": model.STT_TLS,
    "STT_TLS": model.STT_TLS,
    "notype": model.STT_NOTYPE,
    "STT_NOTYPE": model.STT_NOTYPE,
}
_BINDING_NAMES = ("local", "global", "weak")


def parse_assignment(parser: AsmParser, name: Identifier) -> None:
    if name.length == 1 and name.first_char == ord("."):
        parse_org(parser)
        return
    value: i64 = parser.expression_parser.parse_expression()
    symbol: AsmSymbol = parser.context.assign_symbol(name, value, parser.expression_parser.expr)
    symbol.is_float = parser.expression_parser.is_float
    if name.first_char == ord("."):
        symbol.is_omitted = False


def _parse_name_and_comma(lexer: Lexer) -> Identifier:
    name: Identifier = lexer.expect_identifier("a symbol")
    lexer.expect_char(ord(","))
    return name


def parse_set(parser: AsmParser) -> None:
    parse_assignment(parser, _parse_name_and_comma(parser.lexer))


def parse_equiv(parser: AsmParser) -> None:
    name: Identifier = _parse_name_and_comma(parser.lexer)
    if name.symbol is not None and name.symbol.is_defined:
        raise Rejected(f"{name.text} is already defined", "use .set to redefine a symbol", code="symbol")
    parse_assignment(parser, name)
    parser.context.identifiers.get_or_create_symbol(name).is_immutable = True


def _parse_symbol_list(parser: AsmParser) -> list[AsmSymbol]:
    symbols: list[AsmSymbol] = []
    has_operand: bool = parser.lexer.peek_char() != END_OF_STATEMENT
    while has_operand:
        symbols.append(parser.context.identifiers.get_or_create_symbol(parser.lexer.expect_identifier("a symbol")))
        has_operand = parser.lexer.accept_char(ord(","))
    return symbols


def parse_binding(binding: i64, parser: AsmParser) -> None:
    symbol: AsmSymbol
    for symbol in _parse_symbol_list(parser):
        if symbol.binding >= 0 and symbol.binding != binding and binding != model.STB_WEAK:
            raise Rejected(f"{symbol.name} is already {_BINDING_NAMES[symbol.binding]}", code="symbol")
        symbol.binding = binding


def parse_visibility(visibility: i64, parser: AsmParser) -> None:
    symbol: AsmSymbol
    for symbol in _parse_symbol_list(parser):
        symbol.visibility = visibility


def parse_type(parser: AsmParser) -> None:
    lexer: Lexer = parser.lexer
    symbol: AsmSymbol = parser.context.identifiers.get_or_create_symbol(lexer.expect_identifier("a symbol"))
    lexer.accept_char(ord(","))
    if lexer.peek_char() in (ord("@"), ord("%"), ord("#")):
        lexer.position += 1
    type_name = lexer.expect_identifier("a type, such as @function").text
    if type_name not in _SYMBOL_TYPES:
        raise Rejected(f"unknown symbol type {type_name}", "use @function, @object or @notype", code="symbol")
    kind: i64 = _SYMBOL_TYPES[type_name]
    symbol.kind = max(symbol.kind, kind)  # As in LLVM, the more specific of two types applies.


def parse_size(parser: AsmParser) -> None:
    symbol: AsmSymbol = parser.context.identifiers.get_or_create_symbol(_parse_name_and_comma(parser.lexer))
    symbol.size = parser.expression_parser.parse_unevaluated()
    symbol.source_range = parser.diagnostics.get_statement_range()
    parser.register_usage.start_region()  # A function may end here.


def is_redeclaration(name: Identifier, special_section: i64, size: i64, alignment: i64) -> bool:
    """Return whether `name` is already a common or LDS symbol with these attributes."""
    symbol: AsmSymbol | None = name.symbol
    if symbol is None or symbol.special_section != special_section:
        return False
    return bool(symbol.size.constant == size and symbol.value == alignment)


def parse_comm(is_local: bool, parser: AsmParser) -> None:
    name: Identifier = _parse_name_and_comma(parser.lexer)
    size: i64 = parser.expression_parser.parse_absolute()
    has_alignment = not is_local and parser.lexer.accept_char(ord(","))
    alignment: i64 = decode_log2_alignment(parser.expression_parser.parse_absolute() if has_alignment else 0)
    if size < 0:
        raise Rejected(f"the size {size} of {name.text} is negative")
    if not is_local and is_redeclaration(name, model.SHN_COMMON, size, alignment):
        return
    symbol: AsmSymbol = parser.context.define_symbol(name)
    symbol.kind, symbol.size = model.STT_OBJECT, make_constant_expr(size)
    if is_local or symbol.binding == model.STB_LOCAL:
        bss: SectionBuffer = parser.streamer.get_or_create_section(
            ".bss", model.SHT_NOBITS, model.SHF_ALLOC | model.SHF_WRITE
        )
        bss.section.alignment = max(bss.section.alignment, alignment)
        bss.reserve_bytes(-bss.size % alignment)
        symbol.section, symbol.value = bss, bss.reserve_bytes(size)
    else:
        symbol.special_section, symbol.value = model.SHN_COMMON, alignment
        symbol.binding = max(symbol.binding, model.STB_GLOBAL)


@python_class
class _WeakReferences:
    def __init__(self, parser: AsmParser) -> None:
        self.targets: list[AsmSymbol] = []

    def on_finish(self) -> None:
        """Make each undefined target weak, unless the source declares its binding or references it directly."""
        for target in self.targets:
            if target.binding < 0 and not target.is_defined and not target.is_referenced:
                target.binding, target.is_omitted = model.STB_WEAK, True


def parse_weakref(parser: AsmParser) -> None:
    alias: Identifier = _parse_name_and_comma(parser.lexer)
    target: AsmSymbol = parser.context.identifiers.get_or_create_symbol(parser.lexer.expect_identifier("a symbol"))
    target_expr: Expr = Expr(SYMBOL, [])
    target_expr.symbol = target  # `make_symbol_expr` would record a direct reference
    symbol: AsmSymbol = parser.context.assign_symbol(alias, 0, target_expr)
    symbol.is_immutable = symbol.is_omitted = True
    parser.get_state(_WeakReferences).targets.append(target)


def parse_reloc(parser: AsmParser) -> None:
    """Parse `.reloc OFFSET, R_AMDGPU_TYPE[, SYMBOL + ADDEND]`."""
    lexer: Lexer = parser.lexer
    offset_expr = parser.expression_parser.parse_unevaluated()
    lexer.expect_char(ord(","))
    type_name = lexer.expect_identifier("a relocation type").text
    relocation_types = {f"R_AMDGPU_{name[2:]}": kind for name, kind in vars(model).items() if name.startswith("R_")}
    relocation_types |= {"BFD_RELOC_NONE": model.R_NONE, "BFD_RELOC_32": model.R_ABS32, "BFD_RELOC_64": model.R_ABS64}
    if type_name not in relocation_types:
        raise Rejected(f"unknown relocation {type_name}", nearest(type_name, relocation_types), code="relocation")
    target_expr = parser.expression_parser.parse_unevaluated() if lexer.accept_char(ord(",")) else make_constant_expr(0)
    fixup: Fixup = Fixup(parser.streamer.section, 0, 0, target_expr, parser.diagnostics.get_statement_range())
    fixup.explicit_relocation = (offset_expr, relocation_types[type_name])
    parser.streamer.fixups.append(fixup)


def ignore_directive(parser: AsmParser) -> None:
    """Skip a directive that has no effect on a code object."""
    parser.lexer.skip_statement()


DIRECTIVES: dict[str, Callable[[AsmParser], None]] = {
    ".set": parse_set,
    ".equ": parse_set,
    ".equiv": parse_equiv,
    ".globl": partial(parse_binding, model.STB_GLOBAL),
    ".global": partial(parse_binding, model.STB_GLOBAL),
    ".weak": partial(parse_binding, model.STB_WEAK),
    ".local": partial(parse_binding, model.STB_LOCAL),
    ".hidden": partial(parse_visibility, model.STV_HIDDEN),
    ".protected": partial(parse_visibility, model.STV_PROTECTED),
    ".internal": partial(parse_visibility, model.STV_INTERNAL),
    ".type": parse_type,
    ".size": parse_size,
    ".comm": partial(parse_comm, False),
    ".common": partial(parse_comm, False),
    ".lcomm": partial(parse_comm, True),
    ".weakref": parse_weakref,
    ".reloc": parse_reloc,
    **dict.fromkeys(
        [".extern", ".addrsig", ".addrsig_sym", ".cg_profile", ".lto_discard", ".no_dead_strip"], ignore_directive
    ),
    ".line": ignore_directive,
}
