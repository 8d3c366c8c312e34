"""`.symver`, which gives a symbol a second name with a version, as in `name@VERSION`."""

from collections.abc import Callable

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.elf import model
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.identifiers import AsmSymbol, Identifier
from amdgpu_core.syntax.sources import decode_text, encode_text


class SymbolVersion(Record):
    original: Identifier
    versioned_name: str
    removes_original: bool
    source_range: SourceRange


class SymbolVersionState:
    def __init__(self, parser: AsmParser) -> None:
        self.parser = parser
        self.versions: list[SymbolVersion] = []
        self._renamed: dict[AsmSymbol, str] = {}

    def on_finish(self) -> None:
        for version in self.versions:
            try:
                self._apply_version(version)
            except Rejected as error:
                self.parser.diagnostics.report_error(error, version.source_range)

    def _apply_version(self, version: SymbolVersion) -> None:
        """Rename the original if it is undefined or removed, so that relocations use the version. Else copy it."""
        context = self.parser.context
        original = context.identifiers.get_or_create_symbol(version.original)
        name = version.versioned_name.replace("@@@", "@@" if original.is_defined else "@")
        if not original.is_defined and "@@" in name:
            raise Rejected(f"the default version {name} needs a definition of {version.original.text}", code="symbol")
        is_renamed = version.removes_original or not original.is_defined
        if is_renamed and original in self._renamed:
            if self._renamed[original] != name:
                raise Rejected(f"{version.original.text} is already renamed to {original.name}", code="symbol")
            return
        alias = context.define_symbol(context.identifiers.intern_bytes(encode_text(name)))
        if is_renamed:
            original.name = self._renamed[original] = name
            original.is_temporary, alias.is_omitted = False, True
        else:
            alias.section, alias.value, alias.is_absolute = original.section, original.value, original.is_absolute
            alias.binding, alias.visibility = max(original.binding, model.STB_LOCAL), original.visibility
            alias.kind, alias.size, alias.special_section = original.kind, original.size, original.special_section
            alias.expr, alias.source_range = original.expr, original.source_range


def parse_symver(parser: AsmParser) -> None:
    lexer = parser.lexer
    original = lexer.expect_identifier("a symbol")
    lexer.expect_char(ord(","))
    if lexer.peek_char() == ord('"'):
        name = decode_text(lexer.expect_string())
    else:
        start = lexer.position
        while lexer.look_ahead(0) == ord("@") or lexer.find_identifier_end(lexer.position) > lexer.position:
            lexer.position = max(lexer.find_identifier_end(lexer.position), lexer.position + 1)
        name = decode_text(lexer.get_slice(start, lexer.position))
    if "@" not in name:
        raise Rejected("expected a name with a version", "write NAME@VERSION, or NAME@@VERSION", code="syntax")
    has_remove = lexer.accept_char(ord(","))
    if has_remove and lexer.expect_identifier("remove").text != "remove":
        raise Rejected("the only third operand of .symver is remove", code="syntax")
    parser.context.identifiers.get_or_create_symbol(original)
    version = SymbolVersion(original, name, has_remove or "@@@" in name, parser.diagnostics.get_statement_range())
    parser.get_state(SymbolVersionState).versions.append(version)


DIRECTIVES: dict[str, Callable[[AsmParser], None]] = {".symver": parse_symver}
