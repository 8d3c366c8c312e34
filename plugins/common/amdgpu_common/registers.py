"""The register files of a target, and the operand classes that accept only registers."""

from collections.abc import Callable, Iterable

from amdgpu_core.plugin import (
    Access,
    Argument,
    Encoding,
    Field,
    Lossy,
    Operand,
    Register,
    RegisterFile,
    Rejected,
    Span,
    as_register,
)

FIRST_VECTOR_CODE = 256
_ADDRESSABLE_VGPRS = 256
_EXEC_DWARF_NUMBERS = {1: 1, 2: 17}
"""By width in dwords."""


def _create_pair(name: str, code: int | None) -> RegisterFile:
    names = {name: (0, 2), f"{name}_lo": (0, 1), f"{name}_hi": (1, 1)}
    return RegisterFile(name, 0 if code is None else 2, code=code or 0, names=names)


def _create_dwarf_mapping(base: int, high_base: int | None = None) -> Callable[[int, int], int | None]:
    """Map a single register to the DWARF number `base + index`, or `high_base + index` from index 64 up.

    As in LLVM's assembler, vector registers have their wave64 numbers at either wave size.
    """

    def get_dwarf_number(first: int, width: int) -> int | None:
        if width != 1 or first >= _ADDRESSABLE_VGPRS:
            return None
        return (high_base if high_base and first >= 64 else base) + first

    return get_dwarf_number


def _create_single(code: int | None, *names: str) -> RegisterFile:
    return RegisterFile(names[0], 0 if code is None else 1, code=code or 0, names=dict.fromkeys(names, (0, 1)))


class RegisterSet:
    """The operand codes of one target: its register files, and the constants that only some targets have.

    `flat_scratch`, `xnack_mask`, `m0` and `null` are operand codes. A code of None, or a count of 0, declares a
    register that the target lacks. `even_vectors` requires a range of vector registers to start at an even index.
    `private_aperture` applies only with `apertures`. With `long_literals`, `lit()` in a 64-bit operand forces a literal
    of 64 bits or, with `short_lit`, of 32. `lossy_overrun` is passed to the file of the VGPRs.
    """

    def __init__(
        self,
        *,
        sgprs: int,
        ttmps: int,
        vgprs: int = _ADDRESSABLE_VGPRS,
        agprs: int = 0,
        flat_scratch: int | None = None,
        xnack_mask: int | None = None,
        trap_addresses: bool = False,
        m0: int = 124,
        null: int | None = None,
        apertures: bool = False,
        private_aperture: bool = True,
        pops: bool = False,
        zero_flags: bool = True,
        lds_direct: bool = True,
        scratch_base: bool = False,
        halves: bool = False,
        even_vectors: bool = False,
        lossy_overrun: bool = False,
        inverse_two_pi: bool = True,
        long_literals: bool = False,
        short_lit: bool = False,
    ) -> None:
        self.short_lit = short_lit
        self.even_vectors, self.inverse_two_pi, self.long_literals = even_vectors, inverse_two_pi, long_literals
        self.vgprs = RegisterFile(
            "vgpr",
            vgprs,
            code=FIRST_VECTOR_CODE,
            prefixes=("v",),
            halves=halves,
            lossy_overrun=lossy_overrun,
            counter=".amdgcn.next_free_vgpr",
            dwarf_number=_create_dwarf_mapping(2560),
        )
        self.agprs = RegisterFile(
            "agpr", agprs, code=FIRST_VECTOR_CODE, prefixes=("a", "acc"), dwarf_number=_create_dwarf_mapping(3072)
        )
        self.sgprs = RegisterFile(
            "sgpr",
            sgprs,
            prefixes=("s",),
            counter=".amdgcn.next_free_sgpr",
            dwarf_number=_create_dwarf_mapping(32, 1024),
        )
        self.ttmps = RegisterFile("ttmp", ttmps, code=124 - ttmps, prefixes=("ttmp",), is_allocated=False)
        self.vcc = _create_pair("vcc", 106)
        self.vcc.is_allocated = True
        self.exec = _create_pair("exec", 126)
        self.exec.dwarf_number = lambda first, width: None if first else _EXEC_DWARF_NUMBERS[width]
        self.flat_scratch = _create_pair("flat_scratch", flat_scratch)
        self.m0 = _create_single(m0, "m0")
        self.null = _create_single(null, "null")
        self.lds_direct = _create_single(254 if lds_direct else None, "src_lds_direct", "lds_direct")

        def create_read_only(name: str, code: int, present: bool = True) -> RegisterFile:
            return _create_single(code if present else None, f"src_{name}", name)

        self.apertures = (
            create_read_only("shared_base", 235, apertures),
            create_read_only("shared_limit", 236, apertures),
            create_read_only("private_base", 237, apertures and private_aperture),
            create_read_only("private_limit", 238, apertures and private_aperture),
        )
        """These behave as constants: the only register-only operand that accepts them is a lane mask."""
        self.any_width = {
            self.null,
            *self.apertures,
            create_read_only("pops_exiting_wave_id", 239, pops),
            create_read_only("vccz", 251, zero_flags),
            create_read_only("execz", 252, zero_flags),
            create_read_only("scc", 253),
            _create_single(230 if scratch_base else None, "src_flat_scratch_base_lo"),
            _create_single(231 if scratch_base else None, "src_flat_scratch_base_hi"),
        }
        """The registers that have one name for 32 and for 64 bits."""
        self.scalar_files = [
            self.sgprs,
            self.ttmps,
            self.vcc,
            self.exec,
            self.m0,
            self.flat_scratch,
            _create_pair("xnack_mask", xnack_mask),
            _create_pair("tba", 108 if trap_addresses else None),
            _create_pair("tma", 110 if trap_addresses else None),
            *sorted(self.any_width, key=lambda file: file.name),
        ]
        self.mode = RegisterFile("mode", 1, code=-1)
        """The MODE hardware register, which has no operand code and is only ever an implicit operand."""
        self.files = [self.vgprs, self.agprs, self.lds_direct, *self.scalar_files, self.mode]

    def encode_register(self, register: Register, width: int) -> int:
        """Return the 9-bit operand code of `register`. Raise Rejected unless it is `width` dwords wide and aligned."""
        file = register.file
        if register.width != width and not (file in self.any_width and (width == 2 or file is self.null)):
            raise Rejected(f"expected {32 * width} bits of registers, but {register} is {32 * register.width}")
        if file.code == FIRST_VECTOR_CODE:
            if register.first >= _ADDRESSABLE_VGPRS:
                raise Rejected(f"an instruction cannot name {register}", "s_set_vgpr_msb selects the VGPRs past v255")
            if self.even_vectors and width > 1 and register.first % 2:
                raise Rejected(f"{register} is not aligned", "on this target a range starts at an even register")
        elif file is self.ttmps and width == 3:
            raise Rejected(f"{register} is not a valid range", "a range of trap registers is 2, 4, 8 or 16 long")
        elif file.prefixes and register.first % (alignment := 4 if width > 2 else width):
            raise Rejected(f"{register} is not aligned", f"a range of {width} starts at a multiple of {alignment}")
        return file.code + register.first

    def get_span(self, register: Register, field: Field, shift: int = 0) -> Span | None:
        """Return the range of registers that `encode_register` accepts, given that it accepts `register`."""
        file, _, width, _ = register
        if not file.prefixes:
            return None
        is_vector = file.code == FIRST_VECTOR_CODE
        step = 1 if width == 1 else 1 + self.even_vectors if is_vector else 4 if width > 2 else 2
        return Span(0, min(file.size - width, _ADDRESSABLE_VGPRS - 1) // step * step, field, step, shift)

    def decode_register(self, code: int, width: int, *, accumulator: bool = False) -> Register:
        """Return the register of `width` dwords at operand code `code`. `accumulator` selects AGPRs over VGPRs."""
        files = [self.agprs if accumulator else self.vgprs] if code >= FIRST_VECTOR_CODE else self.files
        for file in files:
            if file.code <= code < file.code + file.size:
                register = Register(file, code - file.code, 1 if file in self.any_width else width)
                register.require_present()
                self.encode_register(register, width)
                return register
        raise Rejected(f"operand code {code} is reserved")


def describe_registers(kind: str, width: int) -> str:
    return f"one {kind}" if width == 1 else f"a range of {width} {kind}s"


class ScalarRegisters(Operand):
    """Scalar registers, except the files named in `without`. The field drops the low `shift` bits of the code."""

    spans = True
    takes_apertures = False

    def __init__(
        self,
        registers: RegisterSet,
        name: str,
        field: Field,
        width: int = 1,
        access: Access = Access.READ,
        *,
        shift: int = 0,
        without: Iterable[str] = (),
    ) -> None:
        self.registers, self.name, self.field, self.mask = registers, name, field, field.mask
        self.width, self.access, self.shift, self.without = width, access, shift, without

    def encode(self, argument: Argument) -> Encoding:
        register = as_register(argument)
        if register is None or register.file not in self.registers.scalar_files:
            raise Rejected(f"{self.name} takes {self.describe()}, not {argument}")
        if register.file.name in self.without or (
            register.file in self.registers.apertures and not self.takes_apertures
        ):
            raise Rejected(f"{self.name} of this instruction cannot be {register}")
        code = self.registers.encode_register(register, self.width)
        if code >> self.shift >> self.field.width or code % (1 << self.shift):
            raise Lossy(f"{self.name} has no encoding for {register}", "copy it to an SGPR first")
        return Encoding(
            self.field.place(code >> self.shift), span=self.registers.get_span(register, self.field, self.shift)
        )

    def decode(self, instruction: int, literal: int) -> Argument | None:
        register = self.registers.decode_register(self.field.extract(instruction) << self.shift, self.width)
        self.encode(register)
        return register

    def describe(self) -> str:
        return describe_registers("SGPR", self.width)


class VectorRegisters(Operand):
    """VGPRs, or AGPRs if `agprs`, encoded by index.

    With an `accumulator` bit it accepts both, and operands that share the bit must agree.
    `high` and `halves` are as in Source.
    """

    spans = True

    def __init__(
        self,
        registers: RegisterSet,
        name: str,
        field: Field,
        width: int = 1,
        access: Access = Access.READ,
        *,
        accumulator: Field | None = None,
        agprs: bool = False,
        high: Field | None = None,
        halves: bool = False,
    ) -> None:
        self.registers, self.name, self.field, self.width, self.access = registers, name, field, width, access
        self.accumulator_mask = accumulator.mask if accumulator else 0
        self.high, self.halves = high.mask if high else 0, halves
        self.mask = field.mask | self.accumulator_mask | self.high
        self.files = [registers.agprs] if agprs else [registers.vgprs, registers.agprs][: 2 if accumulator else 1]

    def encode(self, argument: Argument) -> Encoding:
        register = as_register(argument)
        if register is None or register.file not in self.files or (register.half is not None and not self.high):
            raise Rejected(f"{self.name} takes {self.describe()}, not {argument}")
        self.registers.encode_register(register, self.width)
        bits = self.field.place(register.first) | self.accumulator_mask * (register.file is self.registers.agprs)
        span = self.registers.get_span(register, self.field)
        if register.half is None:
            return Encoding(bits, self.mask & ~self.high, span=span)
        return Encoding(bits | self.high * register.half, span=span)

    def decode(self, instruction: int, literal: int) -> Argument | None:
        code = FIRST_VECTOR_CODE + self.field.extract(instruction)
        accumulator = bool(instruction & self.accumulator_mask) or self.files[0] is self.registers.agprs
        register = self.registers.decode_register(code, self.width, accumulator=accumulator)
        return register._replace(half=int(bool(instruction & self.high))) if self.halves else register

    def describe(self) -> str:
        return " or ".join(describe_registers(file.name.upper(), self.width) for file in self.files if file.size)
