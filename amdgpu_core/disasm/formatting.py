"""Formats names, data and references as source text. The output is printable ASCII for any input."""

from collections.abc import Iterable, Iterator
from struct import unpack
from typing import final

from amdgpu_core.asm.directives.sections import FLAG_LETTERS, SECTION_KINDS
from amdgpu_core.asm.fixups import SPECIFIER_RELOCATIONS
from amdgpu_core.diagnostics import escape_unprintable
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.elf.model import ElfSymbol, Section
from amdgpu_core.support.native import Chars, i64, python_function

LABEL_DIFFERENCE = 0
BACKWARD_DIFFERENCE = -1
"""Its labels are already defined, so it needs `lit()` to stay a literal. Both kinds extend the relocation types."""
_PRINTABLE = bytes(range(ord(" "), ord("~") + 1))
_STRING_BYTES = _PRINTABLE + b"\t\n\0"
_ESCAPES = {code: f"\\{code:03o}" for code in range(256) if code not in _PRINTABLE} | {
    ord("\n"): "\\n",
    ord('"'): '\\"',
    ord("\\"): "\\\\",
}
_MIN_ZERO_RUN = bytes(32)
_DIGITS = "0123456789"
_DWORDS_PER_LINE = 4
_SPECIFIERS = {kind: f"@{specifier}" for specifier, kind in SPECIFIER_RELOCATIONS.items()}
BINDING_DIRECTIVES = {model.STB_LOCAL: ".local", model.STB_GLOBAL: ".globl", model.STB_WEAK: ".weak"}
_VISIBILITIES = {model.STV_INTERNAL: ".internal", model.STV_HIDDEN: ".hidden", model.STV_PROTECTED: ".protected"}
_SYMBOL_KINDS = {model.STT_FUNC: "@function", model.STT_OBJECT: "@object"}


def quote_string(text: str | bytes) -> str:
    raw = text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text
    return f'"{raw.decode("latin-1").translate(_ESCAPES)}"'


def format_comment(text: str) -> str:
    return f"\t; {escape_unprintable(text).encode('ascii', 'backslashreplace').decode()}\n"


def format_name(name: str) -> str:
    return name if _is_plain_identifier(name) else quote_string(name)


def _is_plain_identifier(name: str) -> bool:
    """Return whether `name` matches `[.]?[A-Za-z_][A-Za-z0-9_.$]*`, and so needs no quotes."""
    first: i64 = name.startswith(".")
    index: i64
    encoded_name: bytes = name.encode("utf-8", "surrogatepass")
    chars: Chars = encoded_name
    for index in range(first, len(encoded_name)):
        char: i64 = chars[index]
        is_letter: bool = ord("a") <= char | 0x20 <= ord("z") or char == ord("_")
        if not is_letter and (
            index == first or not (ord("0") <= char <= ord("9") or char == ord(".") or char == ord("$"))
        ):
            return False
    return first < len(name)


@final
class SymbolNamer:
    """Assigns each symbol a unique name. Local symbols from different input objects can have the same name."""

    _formatted_names: dict[ElfSymbol, str]
    """Only for the symbols that are renamed or quoted."""
    _renamed: set[ElfSymbol]
    _used_names: set[str]
    _label_like_names: list[str]
    _register_prefixes: set[str]
    """The register names without their trailing digits."""
    _register_initials: str
    label_prefix: str
    """No symbol's name starts with it."""

    def __init__(self, symbols: list[ElfSymbol], registers: list[str], reserved: Iterable[str]) -> None:
        self._register_prefixes = {name.rstrip(_DIGITS) for name in registers}
        self._register_initials = "".join({name[0] for name in registers})
        self._formatted_names, self._renamed, self._used_names = {}, set(), {".", "", *reserved}
        self._label_like_names = list(self._used_names)
        self._assign_names(symbols, False)
        self._assign_names(symbols, True)
        self.label_prefix = ".L"
        conflicts = self._label_like_names
        while conflicts := [name for name in conflicts if name.startswith(self.label_prefix)]:
            self.label_prefix += "y" if min(conflicts).startswith(f"{self.label_prefix}x") else "x"

    def _assign_names(self, symbols: list[ElfSymbol], is_local: bool) -> None:
        symbol: ElfSymbol
        for symbol in symbols:
            if (symbol.binding == model.STB_LOCAL) == is_local:
                name: str = symbol.name
                while name in self._used_names:
                    name = f"{name or '_'}.{len(self._used_names)}"
                    self._renamed.add(symbol)
                self._used_names.add(name)
                if name.startswith("."):
                    self._label_like_names.append(name)
                is_register = (
                    name[0] in self._register_initials
                    and name.partition(".")[0].rstrip(_DIGITS) in self._register_prefixes
                )
                formatted_name: str = quote_string(name) if is_register else format_name(name)
                if formatted_name is not symbol.name:
                    self._formatted_names[symbol] = formatted_name

    def has_original_name(self, symbol: ElfSymbol) -> bool:
        return symbol not in self._renamed

    def get_name(self, symbol: ElfSymbol) -> str:
        return self._formatted_names.get(symbol, symbol.name)


def format_symbol_attributes(name: str, binding: i64, visibility: i64, kind: i64) -> str:
    if not (binding or visibility or kind):
        return ""
    text = f"\t{BINDING_DIRECTIVES.get(binding, '.globl')} {name}\n" if binding else ""
    if visibility:
        text += f"\t{_VISIBILITIES[visibility]} {name}\n"
    return f"{text}\t.type {name},{_SYMBOL_KINDS[kind]}\n" if kind in _SYMBOL_KINDS else text


@python_function
def format_section_directive(section: Section, group: str, link_label: str, unique: int | None) -> str:
    flags = section.flags & ~model.SHF_GROUP | (model.SHF_GROUP if group else 0)
    if not 0 < section.entry_size < 1 << 32:  # the linker has combined mergeable and other input sections
        flags &= ~(model.SHF_MERGE | model.SHF_STRINGS)
    kind = next((name for name in SECTION_KINDS if SECTION_KINDS[name] == section.kind), f"{section.kind:#x}")
    letters = "".join(letter for letter, flag in FLAG_LETTERS.items() if flags & flag)
    parts = [format_name(section.name or "_"), f'"{letters}"', f"@{kind}"]
    parts += [str(section.entry_size)] * bool(flags & model.SHF_MERGE)
    parts += [link_label or "0"] * bool(flags & model.SHF_LINK_ORDER)
    parts += [group, "comdat"][: 1 + section.is_comdat] if group else []
    parts += [] if unique is None else [f"unique,{unique}"]
    return "\t.text\n" if parts == [".text", '"ax"', "@progbits"] else f"\t.section {','.join(parts)}\n"


def format_alignment(size: int) -> str:
    return f"\t.p2align {size.bit_length() - 1}\n" if size > 1 else ""


def format_reference(name: str, kind: i64, addend: int, base: str, in_data: bool) -> str | None:
    """Return `name - base + addend` as a relocation of type `kind`, or None if there is no such syntax."""
    offset = f"+{addend}" if addend > 0 else str(addend) if addend else ""
    if base:
        offset = f"-{base}{offset}"
        if kind <= LABEL_DIFFERENCE or (in_data and kind in (model.R_REL32, model.R_REL64)):
            return f"lit({name}{offset})" if kind == BACKWARD_DIFFERENCE and not in_data else name + offset
    if in_data and kind in (model.R_ABS32, model.R_ABS64, model.R_REL32):
        return f"{name}{offset}{'-.' * (kind == model.R_REL32)}"
    if not in_data and kind in (model.R_REL32, model.R_REL16):
        return f"{name}{offset}"
    specifier: str | None = _SPECIFIERS.get(kind)
    return None if specifier is None else f"{name}{specifier}{offset}"


@python_function
def format_data(content: bytes, offset: int = 0) -> str:
    """Return data directives for `content`, which starts at `offset` in its section."""
    if len(content) > 8 and not len(content) % 4 and content == content[:4] * (len(content) // 4) and any(content[:4]):
        return f"\t.fill {len(content) // 4}, 4, 0x{content[3::-1].hex()}\n"
    if content.count(0) * 4 < len(content) and content.endswith(b"\0") and not content.translate(None, _STRING_BYTES):
        return "".join(f"\t.asciz {quote_string(text)}\n" for text in content[:-1].split(b"\0"))
    lines: list[str] = []
    start = 0
    run_start = content.find(_MIN_ZERO_RUN)
    while run_start >= 0:
        run_end = _skip_zeros(content, run_start)
        zeros_start, zeros_end = run_start + -(offset + run_start) % 4, run_end - (offset + run_end) % 4
        lines += *_format_integers(content[start:zeros_start], offset + start), f"\t.zero {zeros_end - zeros_start}\n"
        start, run_start = zeros_end, content.find(_MIN_ZERO_RUN, run_end)
    return "".join([*lines, *_format_integers(content[start:], offset + start)])


def _skip_zeros(content: bytes, offset: i64) -> i64:
    chars: Chars = content
    while offset < len(content) and not chars[offset]:
        offset += 1
    return offset


@python_function
def _format_integers(content: bytes, offset: int) -> Iterator[str]:
    head_size = min(-offset % 4, len(content))
    count = (len(content) - head_size) // 4
    row_count, remainder = divmod(count, _DWORDS_PER_LINE)
    dword_format = _build_row_format(".long", "0x%08x", _DWORDS_PER_LINE) * row_count + _build_row_format(
        ".long", "0x%08x", remainder
    )
    yield _build_row_format(".byte", "0x%02x", head_size) % (*content[:head_size],)
    yield dword_format % unpack(f"<{count}I", content[head_size : head_size + 4 * count])
    yield _build_row_format(".byte", "0x%02x", len(content) - head_size - 4 * count) % (
        *content[head_size + 4 * count :],
    )


def _build_row_format(directive: str, value_format: str, count: int) -> str:
    return f"\t{directive} {', '.join([value_format] * count)}\n" if count else ""
