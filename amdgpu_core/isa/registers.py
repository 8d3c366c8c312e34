"""Register files and references to registers."""

from collections.abc import Callable, Mapping, Sequence

from amdgpu_core.diagnostics import Lossy, Rejected
from amdgpu_core.support.records import Record


class RegisterFile:
    """An array of 32-bit registers. Special registers are small files too: `vcc` is a file of two.

    Sources write a register as a prefix with an index or range (`v7`, `v[4:7]`), or by one of `names`, which maps
    each name to its first index and count. The first matching name is printed, or else the first prefix.
    A file with neither is only ever an implicit operand, which `Shape.reads` and `Shape.writes` name by `name`.
    """

    def __init__(
        self,
        name: str,
        size: int,
        *,
        code: int = 0,
        prefixes: tuple[str, ...] = (),
        names: Mapping[str, tuple[int, int]] | None = None,
        halves: bool = False,
        lossy_overrun: bool = False,
        counter: str = "",
        is_allocated: bool | None = None,
        dwarf_number: Callable[[int, int], int | None] = lambda first, width: None,
    ) -> None:
        self.name = name
        self.size = size
        """0 declares a file that the target lacks, so that its names are errors and are never parsed as symbols."""
        self.code = code
        """The operand code of its first register."""
        self.prefixes = prefixes
        self.names = names or {}
        self.halves = halves
        """Whether `.l` and `.h` name the 16-bit halves of a register."""
        self.lossy_overrun = lossy_overrun
        """Whether other assemblers encode a range that starts in the file and ends past it, which makes that Lossy."""
        self.counter = counter
        """The name of a symbol that the assembler sets to the highest register index used so far, plus 1."""
        self.is_allocated = bool(prefixes) if is_allocated is None else is_allocated
        """Whether the file is part of a wave's allocation, so that the kernel checks need its highest register."""
        self.dwarf_number = dwarf_number
        """Maps a first index and a width to the DWARF register number for `.cfi_*`, or to None if there is none."""

    def __repr__(self) -> str:
        return f"<registers {self.name}>"


class Register(Record):
    """`width` consecutive registers from index `first`. `half` selects the low (0) or high (1) 16 bits of one."""

    file: RegisterFile
    first: int
    width: int = 1
    half: int | None = None

    def __str__(self) -> str:
        for name, extent in self.file.names.items():
            if extent == (self.first, self.width):
                return name
        if self.file.size == 1 and not self.file.prefixes:
            return self.file.name
        prefix = self.file.prefixes[0] if self.file.prefixes else self.file.name
        if self.width > 1:
            return f"{prefix}[{self.first}:{self.first + self.width - 1}]"
        return f"{prefix}{self.first}{'' if self.half is None else ('.l', '.h')[self.half]}"

    def require_present(self) -> None:
        """Raise UnsupportedRegisterError, or Lossy, if the range extends past the end of its file."""
        if self.first + self.width > self.file.size:
            if self.file.lossy_overrun and self.first < self.file.size:
                raise Lossy(f"{self} ends past the last register, {Register(self.file, self.file.size - 1)}")
            raise UnsupportedRegisterError(self)


def index_register_names(files: Sequence[RegisterFile]) -> tuple[dict[str, RegisterFile], dict[str, Register]]:
    """Return the files by prefix, and the named registers by name."""
    prefixes = {prefix: file for file in files for prefix in file.prefixes}
    return prefixes, {name: Register(file, *extent) for file in files for name, extent in file.names.items()}


class UnsupportedRegisterError(Rejected):
    code = "unsupported"

    def __init__(self, register: Register) -> None:
        file = register.file
        hint = f"the last one is {Register(file, file.size - 1)}" if file.size else ""
        super().__init__(f"this target has no register {register}", hint)
        self.register = register
