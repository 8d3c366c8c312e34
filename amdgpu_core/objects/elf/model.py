"""A relocatable object in memory: the output of the assembler, and the input of the ELF writer and the linker."""

from typing import final

from amdgpu_core.support.native import i64
from amdgpu_core.support.records import Record

SHT_PROGBITS, SHT_NOTE, SHT_NOBITS = 1, 7, 8
SHF_WRITE, SHF_ALLOC, SHF_EXECINSTR, SHF_MERGE, SHF_STRINGS = 0x1, 0x2, 0x4, 0x10, 0x20
SHF_LINK_ORDER, SHF_GROUP, SHF_TLS, SHF_GNU_RETAIN, SHF_EXCLUDE = 0x80, 0x200, 0x400, 0x200000, 0x80000000
SHN_UNDEF, SHN_AMDGPU_LDS, SHN_ABS, SHN_COMMON = 0, 0xFF00, 0xFFF1, 0xFFF2
SHN_LORESERVE, SHN_XINDEX = 0xFF00, 0xFFFF

STB_LOCAL, STB_GLOBAL, STB_WEAK = range(3)
STT_NOTYPE, STT_OBJECT, STT_FUNC, STT_SECTION, STT_FILE = range(5)
STT_TLS, STT_AMDGPU_HSA_KERNEL = 6, 10
STV_DEFAULT, STV_INTERNAL, STV_HIDDEN, STV_PROTECTED = range(4)

R_NONE, R_ABS32_LO, R_ABS32_HI, R_ABS64, R_REL32, R_REL64, R_ABS32 = range(7)
R_GOTPCREL, R_GOTPCREL32_LO, R_GOTPCREL32_HI, R_REL32_LO, R_REL32_HI = range(7, 12)
R_RELATIVE64, R_REL16 = 13, 14

OSABI_NONE, OSABI_HSA, OSABI_PAL, OSABI_MESA = 0, 64, 65, 66

LAYOUT_ASSERTIONS_SECTION = ".amdgpu.layout_assertions"


class ElfHeader(Record):
    """The ELF header fields that identify the ABI and the target."""

    os_abi: int
    abi_version: int
    flags: int


@final
class Section:
    name: str
    kind: i64
    flags: int
    data: bytes
    alignment: int
    nobits_size: int
    """The size of a section of kind SHT_NOBITS, which has no data."""
    address: int
    """The load address in a code object. In a relocatable object, the preferred address, or 0."""
    entry_size: int
    group: ElfSymbol | None
    """The signature symbol of the section's group."""
    is_comdat: bool
    link: Section | None
    """With SHF_LINK_ORDER in a relocatable object, the section that this one describes."""
    relocations: list[Relocation]

    def __init__(
        self, name: str, kind: i64 = SHT_PROGBITS, flags: int = 0, data: bytes = b"", alignment: int = 1
    ) -> None:
        self.name = name
        self.kind = kind
        self.flags = flags
        self.data = data
        self.alignment = alignment
        self.nobits_size = self.address = self.entry_size = 0
        self.group = self.link = None
        self.is_comdat = False
        self.relocations = []

    @property
    def size(self) -> int:
        return self.nobits_size or len(self.data)


@final
class ElfSymbol:
    name: str
    section: Section | int
    """The defining section, or a special SHN_* index."""
    value: int
    """Unsigned: an offset into its section, a constant, or the alignment of a common symbol."""
    size: int
    binding: i64
    kind: i64
    visibility: i64

    def __init__(
        self,
        name: str,
        section: Section | int = SHN_UNDEF,
        value: int = 0,
        size: int = 0,
        binding: i64 = STB_LOCAL,
        kind: i64 = STT_NOTYPE,
        visibility: i64 = STV_DEFAULT,
    ) -> None:
        self.name = name
        self.section = section
        self.value = value
        self.size = size
        self.binding = binding
        self.kind = kind
        self.visibility = visibility


class Relocation(Record):
    offset: int
    kind: int
    symbol: ElfSymbol
    addend: int


class ObjectFile(Record):
    """`sections` excludes the symbol, string, relocation and group tables, which the writer generates.

    `symbols` includes every symbol that a relocation or group references. Names are UTF-8, with surrogate escapes.
    """

    header: ElfHeader
    sections: list[Section]
    symbols: list[ElfSymbol]
