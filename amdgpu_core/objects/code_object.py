"""The target, kernels and other functions of a code object or relocatable object."""

from functools import cached_property, lru_cache
from operator import attrgetter

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.descriptors import DESCRIPTOR_SIZE, ENTRY_FIELD_OFFSET, KERNEL_CODE_SIZE, DescriptorLayout
from amdgpu_core.isa.targets import Target
from amdgpu_core.objects.elf import model, notes
from amdgpu_core.objects.elf.header import build_header, decode_target, get_code_object_version
from amdgpu_core.objects.elf.model import ElfHeader, ElfSymbol, Section
from amdgpu_core.objects.elf.reader import ElfFile, FileContent, filter_entry_symbols, index_symbols, read_elf
from amdgpu_core.registry.manager import Registry, get_registry
from amdgpu_core.support.records import Record
lazy from amdgpu_core.isa.instruction_set import InstructionSet
lazy from amdgpu_core.objects.elf.isa_note import find_isa_target, unpack_isa_version

DESCRIPTOR_SUFFIX = ".kd"
_RAW_CODE_VERSION = 6
_MAX_V2_FLAGS = 0x1F
"""The largest e_flags of early version 2 files, where it contains feature bits or an architecture number."""


class FunctionInfo(Record):
    """A kernel or another function. Its code is `section.data[start:end]`."""

    symbol: ElfSymbol
    section: Section
    start: int
    end: int
    wave_size: int
    descriptor: bytes = b""
    """The kernel descriptor, or empty for another function. In version 2, the header that precedes the code."""
    layout: DescriptorLayout | None = None
    """The layout that decodes `descriptor`."""

    @property
    def name(self) -> str:
        return self.symbol.name

    @property
    def preload_entry(self) -> int:
        """The distance from `start` to the entry for firmware that preloads the kernel's arguments, or 0."""
        return self.layout.get_preload_entry(self.descriptor) if self.layout else 0

    def list_entries(self) -> list[int]:
        """Return `start`, and then the entry for preloaded arguments if there is one within the code."""
        entry = self.start + self.preload_entry
        return [self.start, entry] if self.start < entry <= self.end else [self.start]


class CodeObject:
    """A parsed code object. `target` and `wave_size` supply the values that the file does not record.

    The constructor raises Rejected if the file is malformed, or if either argument contradicts it.
    """

    def __init__(self, file: FileContent | ElfFile, target: Target | None = None, wave_size: int | None = None) -> None:
        self.elf = file if isinstance(file, ElfFile) else read_elf(file)
        self.header, self.sections, self.symbols = self.elf.contents
        self.version = get_code_object_version(self.header)
        self.target = self._determine_target(target)
        """The target, configured with the wave size of code outside kernels."""
        self.descriptor_symbols_by_name = index_symbols(self.symbols, DESCRIPTOR_SUFFIX)
        """The symbols that are named like a kernel descriptor, by name."""
        kernel_names = {name.removesuffix(DESCRIPTOR_SUFFIX) for name in self.descriptor_symbols_by_name}
        self.entry_symbols = filter_entry_symbols(self.sections, self.symbols, kernel_names)
        self._descriptors = self._find_descriptors()
        self._wave_sizes = {
            symbol: layout.resources(descriptor).wave_size for symbol, (descriptor, layout) in self._descriptors.items()
        }
        kernel_wave_sizes = set(self._wave_sizes.values())
        if wave_size and kernel_wave_sizes - {wave_size}:
            kernel_wave_size = min(kernel_wave_sizes - {wave_size})
            message = f"the file has a wave{kernel_wave_size} kernel, but the options specify wave{wave_size}"
            raise Rejected(message, "omit the option: the kernel descriptors set the wave size", code="target")
        kernel_wave_sizes &= set(self.target.wave_sizes)
        self.target = self.target.configured(kernel_wave_sizes.pop() if len(kernel_wave_sizes) == 1 else wave_size)

    def get_instruction_set(self, wave_size: int | None = None) -> InstructionSet:
        return get_registry().get_instruction_set(self.target.configured(wave_size))

    def get_descriptor_layout(self) -> DescriptorLayout | None:
        return get_registry().get_descriptor(self.target.configured())

    def _determine_target(self, requested_target: Target | None) -> Target:
        machine = self.header.flags & 0xFF
        file_target = None
        if not machine or (self.version == 2 and machine <= _MAX_V2_FLAGS):
            file_target = self._read_isa_note_target()
            if requested_target and not (file_target and file_target.name == requested_target.name):
                return requested_target
        if file_target is None and requested_target and requested_target.machine == machine:
            file_target = decode_target(self.header, [requested_target._replace(settings=())])
        file_target = file_target or _get_header_target(get_registry(), self.header)
        if requested_target and not is_compatible_target(file_target, requested_target):
            hint = "omit the target option"
            raise Rejected(
                f"the file is for {file_target.id}, but the target is {requested_target.id}", hint, code="target"
            )
        return file_target

    def _read_isa_note_target(self) -> Target | None:
        for kind, content in self.elf.iterate_notes():
            if kind == notes.V2_ISA:
                return find_isa_target(unpack_isa_version(content))
        return None

    def _find_descriptors(self) -> dict[ElfSymbol, tuple[bytes, DescriptorLayout]]:
        """Return the descriptor of each kernel and its layout, by the kernel's code symbol."""
        descriptors: dict[ElfSymbol, tuple[bytes, DescriptorLayout]] = {}
        has_headers = model.STT_AMDGPU_HSA_KERNEL in map(attrgetter("kind"), self.entry_symbols)
        if not (has_headers or self.descriptor_symbols_by_name) or (layout := self.get_descriptor_layout()) is None:
            return descriptors
        for symbol in self.entry_symbols:
            if symbol.kind == model.STT_AMDGPU_HSA_KERNEL:
                if header := _read_symbol_bytes(symbol, KERNEL_CODE_SIZE):
                    descriptors[symbol] = header, layout.kernel_code()
            elif descriptor := _read_symbol_bytes(
                self.descriptor_symbols_by_name.get(symbol.name + DESCRIPTOR_SUFFIX), DESCRIPTOR_SIZE
            ):
                descriptors[symbol] = descriptor, layout
        return descriptors

    @cached_property
    def symbols_by_name(self) -> dict[str, ElfSymbol]:
        return index_symbols(self.symbols, "")

    @cached_property
    def functions(self) -> list[FunctionInfo]:
        """The functions in address order, without overlap. A function of size 0 extends to the next function."""
        symbols_by_section: dict[Section | int, list[ElfSymbol]] = {}
        for symbol in self.entry_symbols:
            if symbol in self._descriptors or symbol.kind == model.STT_FUNC:
                symbols_by_section.setdefault(symbol.section, []).append(symbol)
        functions = []
        for section in self.sections:
            symbols = sorted(
                symbols_by_section.get(section, ()), key=lambda symbol: (symbol.value, symbol in self._descriptors)
            )
            for symbol, next_symbol in zip(symbols, [*symbols[1:], None], strict=False):
                end = next_symbol.value if next_symbol else len(section.data)
                if next_symbol and end == symbol.value and symbol not in self._descriptors:
                    continue  # an alias of the next symbol
                functions.append(self._build_function(symbol, section, min(end, symbol.value + (symbol.size or end))))
        return functions

    def _build_function(self, symbol: ElfSymbol, section: Section, end: int) -> FunctionInfo:
        if symbol not in self._descriptors:
            return FunctionInfo(symbol, section, symbol.value, end, self.target.wave_size)
        descriptor, layout = self._descriptors[symbol]
        start = symbol.value + (KERNEL_CODE_SIZE if symbol.kind == model.STT_AMDGPU_HSA_KERNEL else 0)
        wave_size = (
            self._wave_sizes[symbol] if self._wave_sizes[symbol] in self.target.wave_sizes else self.target.wave_size
        )
        return FunctionInfo(symbol, section, start, max(start, end), wave_size, descriptor, layout)

    @property
    def kernels(self) -> list[FunctionInfo]:
        return [function for function in self.functions if function.descriptor]

    def find_unnamed_kernels(self) -> list[FunctionInfo]:
        """Return the kernels whose code symbol is stripped or renamed. The loader requires only the descriptor symbol.

        Each extends to the end of its section. If its entry is unknown, it is empty and in its descriptor's section.
        """
        if not self.descriptor_symbols_by_name:
            return []
        layout, listed_names = self.get_descriptor_layout(), {symbol.name for symbol in self._descriptors}
        code_sections = [section for section in self.sections if section.flags & model.SHF_EXECINSTR]
        kernels = []
        for symbol in self.descriptor_symbols_by_name.values():
            name = symbol.name.removesuffix(DESCRIPTOR_SUFFIX)
            descriptor = None if name in listed_names else _read_symbol_bytes(symbol, DESCRIPTOR_SIZE)
            if not layout or not descriptor or symbol.kind != model.STT_OBJECT:
                continue
            assert isinstance(symbol.section, Section)
            distance = int.from_bytes(descriptor[ENTRY_FIELD_OFFSET : ENTRY_FIELD_OFFSET + 8], "little", signed=True)
            address, section, start, end = symbol.section.address + symbol.value + distance, symbol.section, 0, 0
            for candidate in code_sections if self.elf.is_linked else ():
                if 0 <= address - candidate.address < len(candidate.data):
                    section, start, end = candidate, address - candidate.address, len(candidate.data)
            entry = ElfSymbol(name, section, start, 0, symbol.binding)
            wave_size = layout.resources(descriptor).wave_size
            kernels.append(FunctionInfo(entry, section, start, end, wave_size, descriptor, layout))
        return kernels

    def has_metadata(self) -> bool:
        return any(kind in (notes.METADATA, notes.V2_METADATA) for kind, _ in self.elf.iterate_notes())


def wrap_raw_code(code: bytes, target: Target | None) -> ElfFile:
    """Return a linked ELF file whose only section is a `.text` that contains `code`."""
    if target is None:
        raise Rejected("raw bytes have no header that names the target", "pass a target ID as `target`", code="target")
    text = model.Section(".text", model.SHT_PROGBITS, model.SHF_ALLOC | model.SHF_EXECINSTR, code)
    header = build_header(target, model.OSABI_HSA, _RAW_CODE_VERSION)
    return ElfFile(model.ObjectFile(header, [text], []), is_linked=True)


def is_compatible_target(file_target: Target, requested_target: Target) -> bool:
    """Return whether the file is for the processor, and no switch is on in one target and off in the other."""
    settings = dict(file_target.settings)
    return requested_target.name in (file_target.name, *file_target.covers) and all(
        settings.get(name, value) == value for name, value in requested_target.settings
    )


@lru_cache(64)  # listing the targets takes as long as reading a small file
def _get_header_target(registry: Registry, header: ElfHeader) -> Target:
    return decode_target(header, registry.list_targets())


def _read_symbol_bytes(symbol: ElfSymbol | None, size: int) -> bytes | None:
    if symbol is None or not isinstance(symbol.section, Section) or symbol.value + size > len(symbol.section.data):
        return None
    return symbol.section.data[symbol.value : symbol.value + size]
