"""Compares the code objects of two files, symbol by symbol."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, filterfalse

from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.checker.files import AssembledObject, Selection, load_files
from amdgpu_core.checker.sites import CheckedFile
from amdgpu_core.diagnostics import AssemblyError, Rejected, escape_unprintable, make_file_error
from amdgpu_core.inspection.line_matching import LineMatcher, match_lines
from amdgpu_core.inspection.listing_text import NameOccurrences
from amdgpu_core.inspection.listings import NAME_PATTERN, FileListing, Listing
from amdgpu_core.objects.code_object import CodeObject
from amdgpu_core.objects.elf.model import ElfSymbol
from amdgpu_core.objects.elf.reader import FileContent, is_amdgpu_elf
from amdgpu_core.objects.symbol_names import demangle_name, select_name
lazy from amdgpu_core.linker.driver import link_objects

type NamedInput = tuple[str, FileContent | AssembledObject]

_CONTEXT_LINE_COUNT = 3
_ABSENT_FILE = "/dev/null"
_NAME = re.compile(NAME_PATTERN)


@dataclass(frozen=True)
class Difference:
    """The changes to one kernel, function or variable, or to a section's unnamed contents."""

    name: str
    """The symbol or the section, or `(file)` for the target and the notes."""
    target: str
    text: str
    """In unified format."""

    def __str__(self) -> str:
        return self.text


def compare_inputs(
    old: NamedInput, new: NamedInput, options: AssemblerOptions, selection: Selection
) -> list[Difference]:
    """`selection.member_index` applies to each input that is a container. Raise AssemblyError."""
    old_files, new_files = (_load_input(item, options, selection) for item in (old, new))
    kernel, has_single_file = selection.kernel, old_files[0].name == old[0] or new_files[0].name == new[0]
    try:
        if kernel is not None:
            kernel = select_name([name for file in old_files + new_files for name in _list_functions(file)], kernel)
            old_files, new_files = (
                [file for file in files if kernel in _list_functions(file)] for files in (old_files, new_files)
            )
        pairs = _pair_files(old_files, new_files, has_single_file)
    except Rejected as error:
        raise make_file_error(error, old[0]) from None
    return [difference for pair in pairs for difference in _compare_files(*pair, options.wave, kernel)]


def _load_input(named_input: NamedInput, options: AssemblerOptions, selection: Selection) -> list[CheckedFile]:
    name, content = named_input
    try:
        is_container = not isinstance(content, AssembledObject) and not is_amdgpu_elf(content)
        selection = Selection(selection.raw, None, selection.member_index if is_container else None)
        return [file for _, file in load_files(content, name, options, selection)]
    except Rejected as error:
        raise make_file_error(error, name) from None


def _list_functions(file: CheckedFile) -> dict[str, None]:
    return dict.fromkeys(function.name for function in file.code_object.functions)


def _pair_files(
    old_files: list[CheckedFile], new_files: list[CheckedFile], has_single_file: bool
) -> list[tuple[CheckedFile | None, CheckedFile | None]]:
    """Pair by processor, then by common functions. A single code object is compared with only its counterpart."""
    old_targets, new_targets = ([file.code_object.target.id for file in files] for files in (old_files, new_files))
    if old_targets == new_targets or len(old_files) == len(new_files) == 1:
        return list(zip(old_files, new_files, strict=True))
    functions = {file: _list_functions(file).keys() for file in old_files + new_files}
    scores = {
        (old, new): (len(functions[old] & functions[new]), old.code_object.target.id == new.code_object.target.id)
        for old in old_files
        for new in new_files
        if old.target.name == new.target.name
    }
    ranking = sorted(scores, key=scores.__getitem__, reverse=True)
    if has_single_file and old_files and new_files:
        ties = [pair for pair in ranking if scores[pair] == scores[ranking[0]]]
        if len(ties) != 1:
            target_id = (old_targets if len(old_files) == 1 else new_targets)[0]
            message = f"{len(ties) or 'no'} code objects in the container match the one for {target_id}"
            raise Rejected(message, "select one with --index; `amdgpu info` lists them", code="target")
        return [ties[0]]
    counterparts: dict[CheckedFile, CheckedFile] = {}
    for old, new in ranking:
        if old not in counterparts and new not in counterparts:
            counterparts[old], counterparts[new] = new, old
    return [
        *((old, counterparts.get(old)) for old in old_files),
        *((None, new) for new in new_files if new not in counterparts),
    ]


def _compare_files(
    old: CheckedFile | None, new: CheckedFile | None, wave_size: int | None, kernel: str | None
) -> Iterator[Difference]:
    if old and new and _list_contents(old.code_object) == _list_contents(new.code_object):
        return
    old_listing, new_listing = (file and _list_file(file, wave_size, kernel) for file in (old, new))
    if old_listing and new_listing:
        _rename_labels(old_listing, new_listing)
    old_symbols, new_symbols = (listing.listings if listing else {} for listing in (old_listing, new_listing))
    target_id = next(file.code_object.target.id for file in (new, old) if file)
    for name in old_symbols | new_symbols:
        if old_symbols.get(name) != new_symbols.get(name):
            old_title, new_title = (
                escape_unprintable(f"{file.name}: {demangle_name(name)}") if file and name in symbols else _ABSENT_FILE
                for file, symbols in ((old, old_symbols), (new, new_symbols))
            )
            lines = [f"--- {old_title}", f"+++ {new_title}"]
            lines += _format_hunks(old_symbols.get(name, {}), new_symbols.get(name, {}))
            yield Difference(name, target_id, "\n".join(lines) + "\n")


def _list_contents(code_object: CodeObject) -> list[object]:
    """Equal lists mean equal disassemblies, which saves producing those for the unchanged members of a library."""
    contents: list[object] = [code_object.header, code_object.target, *map(_describe_symbol, code_object.symbols)]
    for section in code_object.sections:
        contents.append((section.name, section.flags, section.address, section.size, section.data))
        contents += [
            (item.offset, item.kind, item.addend, _describe_symbol(item.symbol)) for item in section.relocations
        ]
    return contents


def _describe_symbol(symbol: ElfSymbol) -> tuple[object, ...]:
    section = getattr(symbol.section, "name", symbol.section)
    return symbol.name, section, symbol.value, symbol.size, symbol.binding, symbol.kind, symbol.visibility


def _list_file(file: CheckedFile, wave_size: int | None, kernel: str | None) -> FileListing:
    """An object is linked if possible, since its references and symbols have another form until then."""
    code_object = file.code_object
    try:
        if not code_object.elf.is_linked:
            with suppress(AssemblyError):
                content = b"".join(link_objects([(file.name, code_object.elf.contents)]))
                code_object = CodeObject(content, code_object.target._replace(settings=()), wave_size)
        return FileListing(code_object, wave_size, kernel)
    except Rejected as error:
        raise make_file_error(error, file.name) from None


def _rename_labels(old: FileListing, new: FileListing) -> None:
    """Give each new label the name of the old one at the same position among the common lines, or an unused name."""
    names: dict[bytes, bytes] = {}
    used_names: set[bytes] = set()
    for key, new_references in new.references.items():
        if new_references.names and (old_references := old.references.get(key)) and old_references.names:
            for old_name, new_name in _pair_names(old_references, new_references):
                if new_name not in names and new_name in new.labels and old_name not in used_names:
                    names[new_name] = old_name
                    used_names.add(old_name)
    all_labels = old.labels | new.labels
    unused_names = filterfalse(all_labels.__contains__, map(b".Lnew%d".__mod__, count()))
    for name in new.labels:
        if name not in names and name in old.labels:
            names[name] = next(unused_names)
    for (symbol, part), references in new.references.items():
        new.listings[symbol][part] = references.replace_names([names.get(name, name) for name in references.names])


def _pair_names(old: NameOccurrences, new: NameOccurrences) -> Iterable[tuple[bytes, bytes]]:
    """Return the names at equal positions in common lines.

    Those in definitions come first, so that a reference pairs only the labels that have moved.
    """
    is_unchanged = old.text == new.text and old.offsets == new.offsets
    old_text, new_text = (b"" if is_unchanged else item.replace_names([b"?"] * len(item.names)) for item in (old, new))
    if old_text == new_text:
        pairs = list(zip(old.names, new.names, strict=True))
        return [*map(pairs.__getitem__, new.list_unindented_indices()), *pairs]
    old_lines, new_lines, new_keys = old.text.splitlines(), new.text.splitlines(), new_text.splitlines()
    line_pairs = [
        (old_lines[old_index], new_lines[new_index])
        for old_index, new_index in match_lines(old_text.splitlines(), new_keys)
        if new_lines[new_index] != new_keys[new_index]
    ]
    line_pairs.sort(key=lambda lines: lines[1].startswith(b"\t"))
    return [pair for lines in line_pairs for pair in zip(*map(_NAME.findall, lines), strict=False)]


def _format_hunks(old: Listing, new: Listing) -> Iterator[str]:
    """Line numbers count through all the parts, and each hunk's heading names its part."""
    old_base = new_base = 0
    for part in old | new:
        old_lines, new_lines = (listing.get(part, b"").decode().split("\n")[:-1] for listing in (old, new))
        matcher = LineMatcher(old_lines, new_lines) if old_lines != new_lines else None
        for group in matcher.get_grouped_opcodes(_CONTEXT_LINE_COUNT) if matcher else ():
            old_range = _format_range(old_base + group[0][1], old_base + group[-1][2])
            yield f"@@ -{old_range} +{_format_range(new_base + group[0][3], new_base + group[-1][4])} @@ {part}"
            for tag, old_start, old_end, new_start, new_end in group:
                yield from ((" " if tag == "equal" else "-") + line for line in old_lines[old_start:old_end])
                yield from ("+" + line for line in new_lines[new_start:new_end] if tag != "equal")
        old_base, new_base = old_base + len(old_lines), new_base + len(new_lines)


def _format_range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"
