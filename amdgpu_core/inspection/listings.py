"""A code object's disassembly by symbol, without the lines that only an address determines."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.disasm.kernel_directives import format_notes, format_target_directives
from amdgpu_core.disasm.section_map import Region
from amdgpu_core.disasm.symbolizer import Symbolizer
from amdgpu_core.disasm.writer import SourceWriter
from amdgpu_core.inspection.listing_text import NameFinder, NameOccurrences, remove_lines, select_unindented_lines
from amdgpu_core.objects.code_object import CodeObject
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.kernel_summary import read_kernel_metadata, summarize_kernels
from amdgpu_core.objects.metadata.yaml_writer import format_yaml_documents
from amdgpu_core.objects.symbol_names import REPLACED_SUFFIX

FILE_NAME = "(file)"
"""The name of the listing that has the target and the notes."""
CODE, DESCRIPTOR, METADATA, RESOURCES = "code", "descriptor", "metadata", "resources"
NAME_PATTERN = rb'"(?:[^"\\\n]|\\.)*"|[A-Za-z_.][\w.$]*'
"""A quoted or a plain symbol name."""
_RESOURCE_KEYS = ("wave_size", "allocated_vgprs", "allocated_sgprs", "lds_size", "scratch_size", "occupancy")
_LAYOUT_PREFIXES = b"\t;", b"\t.p2align ", b"\t.size ", b"\t.amdgpu_encodings "
_PC_LABEL_PREFIX = b"\t.pc_label "
_DEFINITION = re.compile(rb"^(?:\t\.pc_label )?(%s)(?::$| = |(?<=\w)$)" % NAME_PATTERN, re.MULTILINE)
_HEADER = re.compile(rb"(?:(?:[^\t]|\t\.(?:globl|weak|hidden|protected|internal|type|amdgpu_hsa_kernel) ).*\n)*")

type Listing = dict[str, bytes]
"""The text of each part of one symbol, such as CODE. No line is empty, and each ends with a newline."""


class FileListing:
    """With `kernel`, it has only that function and what it references. The constructor raises Rejected."""

    def __init__(self, code_object: CodeObject, wave_size: int | None, kernel: str | None) -> None:
        self.listings: dict[str, Listing] = {}
        self.labels: dict[bytes, None] = {}
        """The names of the local labels, which are arbitrary."""
        self.references: dict[tuple[str, str], NameOccurrences] = {}
        """By symbol and part: the definitions and uses of labels, if there are any."""
        symbolizer = Symbolizer(code_object, wave_size, kernel)
        directives = format_target_directives(code_object, symbolizer.has_llvm24_triple)
        self._add_text(FILE_NAME, "target", directives.encode())
        self._add_regions(symbolizer)
        self._add_metadata(code_object, kernel)

    def _add_text(self, name: str, part: str, text: bytes) -> None:
        if text:
            listing = self.listings.setdefault(name, {})
            listing[part] = listing.get(part, b"") + text

    def _add_regions(self, symbolizer: Symbolizer) -> None:
        names = symbolizer.image.names
        kernel_names = {descriptor: code.name for code, descriptor in symbolizer.descriptor_symbols.items()}
        symbols = [item for item in symbolizer.code_object.symbols if item.kind or item.binding != model.STB_LOCAL]
        fixed_names = {names.get_name(symbol).encode() for symbol in symbols}
        owners = [region.owner for item in symbolizer.image.section_maps.values() for region in item.regions]
        originals = {owner.name: owner for owner in owners if owner and names.has_original_name(owner)}
        aliases: dict[str, tuple[str, bytes]] = {}
        texts: dict[tuple[str, str], list[bytes]] = {}
        for region, text in _generate_region_texts(symbolizer):
            definitions = _DEFINITION.findall(select_unindented_lines(text, _PC_LABEL_PREFIX))
            self.labels |= {name: None for name in definitions if name not in fixed_names}
            owner, section = region.owner, region.section_map.section
            name, part = owner.name if owner else section.name, CODE if section.flags & model.SHF_EXECINSTR else "data"
            if owner in kernel_names:
                name, part = kernel_names[owner], DESCRIPTOR
            elif owner and originals.get(owner.name, owner) is not owner:
                name = names.get_name(owner)
                aliases[name] = owner.name, names.get_name(originals[owner.name]).encode()
            if text:
                texts.setdefault((name, part), []).append(text)
        for (name, part), part_texts in texts.items():
            self._add_text(name, part, b"".join(part_texts))
        self._merge_copies(aliases)
        self._simplify_labels()

    def _merge_copies(self, aliases: dict[str, tuple[str, bytes]]) -> None:
        """Treat equal symbols of one name as one, since `replace --kernel` copies the constants of the kernel.

        `aliases` maps the substitute name of a symbol to its own name, unquoted and as the disassembly has it.
        """
        finder, names = NameFinder(map(str.encode, aliases)), {}
        for alias, (name, text) in aliases.items():
            if alias in self.listings:
                copy = _rename_symbols(self.listings[alias], finder, {alias.encode(): text})
                if self.listings.setdefault(name, copy) == copy:
                    names[alias.encode()] = text
                    del self.listings[alias]
        if names:
            self.listings = {name: _rename_symbols(listing, finder, names) for name, listing in self.listings.items()}

    def _simplify_labels(self) -> None:
        """Remove the labels that nothing references, since a source keeps some that a compiler or a strip does not."""
        finder = NameFinder(self.labels)
        references = {
            (name, part): finder.find_names(text)
            for name, listing in self.listings.items()
            for part, text in listing.items()
        }
        counts = Counter(chain.from_iterable(occurrences.names for occurrences in references.values()))
        unused_labels = {label for label, count in counts.items() if count == 1}
        for (name, part), occurrences in references.items():
            if occurrences.names:
                text = _sort_header(_remove_definitions(occurrences, unused_labels), finder)
                self.listings[name][part] = text
                self.references[name, part] = occurrences if text == occurrences.text else finder.find_names(text)

    def _add_metadata(self, code_object: CodeObject, kernel: str | None) -> None:
        try:
            entries = read_kernel_metadata(code_object)
            selected_entries = {name: entry for name, entry in entries.items() if kernel in (None, name)}
            documents = dict(zip(selected_entries, format_yaml_documents(selected_entries.values()), strict=True))
            notes, summaries = format_notes(code_object, ""), summarize_kernels(code_object, False, entries)
        except Rejected:  # A malformed note is compared as raw data.
            documents, notes, summaries = {}, format_notes(code_object, None), []
        self._add_text(FILE_NAME, METADATA, _indent_lines(notes).encode())
        for name, document in documents.items():
            body = document.removeprefix("---\n").removesuffix("\n...\n").replace("\n", "\n\t")
            self._add_text(name, METADATA, f"\t{body}\n".encode())
        for summary in summaries:
            if kernel in (None, summary["name"]):
                text = "".join([f"\t{key}: {summary[key]}\n" for key in _RESOURCE_KEYS])
                self._add_text(summary["name"], RESOURCES, text.encode())


def _generate_region_texts(symbolizer: Symbolizer) -> Iterator[tuple[Region, bytes]]:
    """Yield the loaded regions that are neither padding nor replaced code, with their lines."""
    writer = SourceWriter(symbolizer, False)
    for section, section_map in symbolizer.image.section_maps.items():
        for region, source in writer.generate_regions(section_map) if section.flags & model.SHF_ALLOC else ():
            is_filler = section.flags & model.SHF_EXECINSTR and region.owner is None and region.printer is None
            if not (is_filler or (region.owner and region.owner.name.endswith(REPLACED_SUFFIX))):
                text = remove_lines(source, _LAYOUT_PREFIXES)
                if padding_count := _count_padding(region, symbolizer.code_object.target.padding):
                    text = text.rsplit(b"\n", padding_count + 1)[0] + b"\n"
                yield region, text.lstrip(b"\n")


def _rename_symbols(listing: Listing, finder: NameFinder, names: dict[bytes, bytes]) -> Listing:
    renamed_listing = {}
    for part, text in listing.items():
        occurrences = finder.find_names(text)
        renamed_listing[part] = occurrences.replace_names(
            [
                name if text.endswith(b"\t.asciz ", 0, offset) else names.get(name, name)
                for name, offset in zip(occurrences.names, occurrences.offsets, strict=True)
            ]
        )
    return renamed_listing


def _remove_definitions(occurrences: NameOccurrences, labels: set[bytes]) -> bytes:
    """Return the text without the lines that consist of one of `labels` and a colon."""
    text, chunks, start = occurrences.text, [], 0
    for index in () if labels.isdisjoint(occurrences.names) else occurrences.list_unindented_indices():
        name, offset = occurrences.names[index], occurrences.offsets[index]
        if name in labels and text.startswith(b":\n", offset + len(name)):
            chunks.append(text[start:offset])
            start = offset + len(name) + len(b":\n")
    return b"".join([*chunks, text[start:]])


def _sort_header(text: bytes, label_finder: NameFinder) -> bytes:
    """Move the labels before the first instruction or data behind the symbols that are defined there."""
    header = match[0] if (match := _HEADER.match(text)) else b""
    if not label_finder.find_names(header).names:
        return text
    lines = sorted(header.splitlines(keepends=True), key=lambda line: bool(label_finder.find_names(line).names))
    return b"".join([*lines, text[len(header) :]])


def _indent_lines(text: str) -> str:
    return "".join(f"\t{line.lstrip('\t')}\n" for line in text.split("\n") if line not in ("", "---", "..."))


def _count_padding(region: Region, padding: bytes) -> int:
    """Return the number of dwords that align the next function, at the end of a function that has no size."""
    if region.printer is None or (region.owner and region.owner.size) or region.end == region.section_map.size:
        return 0
    code, end = region.section_map.code, region.end
    while code.data.endswith(padding, region.code_start, end) and code.get_instruction_size(end - len(padding)):
        end -= len(padding)
    return (region.end - end) // len(padding)
