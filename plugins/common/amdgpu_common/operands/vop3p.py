"""The operand classes of VOP3P."""

from functools import cache

from amdgpu_common.operands.matrix import MatrixSrcC
from amdgpu_common.registers import VectorRegisters
from amdgpu_common.sources import Source
from amdgpu_core.plugin import (
    Argument,
    BitArray,
    Caution,
    Encoding,
    Field,
    Items,
    Lossy,
    Modified,
    Operand,
    Option,
    Register,
    Rejected,
)


class SourceBitArray(BitArray):
    """A list with one bit for each of `source_count` sources, of which only those at `used_indexes` are encoded.

    The other bits of `field` are fixed, at `default_bit`.
    """

    def __init__(
        self, name: str, field: Field, source_count: int, used_indexes: tuple[int, ...], default_bit: int
    ) -> None:
        super().__init__(name, field, max_length=4)
        self.used_indexes, self.default_bit = used_indexes, default_bit
        self.printer = BitArray(name, field[:source_count])
        self.mask = sum(field[index].mask for index in used_indexes)

    def encode(self, argument: Argument) -> Encoding:
        field_bits = super().encode(argument).bits
        if field_bits & ~self.mask and not self.default_bit:
            source_names = " and ".join(f"src{index}" for index in self.used_indexes)
            hint = f"it is for {source_names}" if source_names else "remove the modifier"
            raise Lossy(f"{self.name} sets an element that this instruction does not have", hint)
        return Encoding(field_bits & self.mask)

    def decode(self, instruction: int, literal: int) -> Argument | None:
        return self.printer.decode(instruction & self.mask, literal)

    def describe(self) -> str:
        return self.printer.describe()


@cache
def create_source_bits(
    name: str,
    field: Field,
    used_indexes: tuple[int, ...] = (0, 1, 2),
    *,
    source_count: int = 3,
    default_bit: int = 0,
    always_shown: bool = False,
) -> Operand:
    """Return the modifier `name:[...]`. If the source text omits it, every element is `default_bit`."""
    elements = SourceBitArray(name, field, source_count, used_indexes[:source_count], default_bit)
    return Option(elements, Items((default_bit,) * source_count), always_shown=always_shown)


class SignedInputs(SourceBitArray):
    """The `neg_lo` of a dot product whose mnemonic sets the bits of src0 and src1, whatever the elements are."""

    def __init__(self, field: Field) -> None:
        super().__init__("neg_lo", field, source_count=3, used_indexes=(0, 1), default_bit=0)

    def encode(self, argument: Argument) -> Encoding:
        return Encoding(super().encode(argument).bits | self.mask)


class UnsignedDotDestination(VectorRegisters):
    """The destination of a dot product that has a signed mnemonic, but whose `neg_lo` is clear by default."""

    def encode(self, argument: Argument) -> Encoding:
        message = "with LLVM 22's encodings, this mnemonic does not make the inputs signed"
        hint = "write the iu8 or iu4 mnemonic, with neg_lo:[1,1,0] for signed inputs"
        return Encoding(
            super().encode(argument).bits, caution=Caution("unsigned-dot", message, hint, decimal_only=False)
        )


class PackedSource(Source):
    """A source whose halves are negated by the `neg_lo` and `neg_hi` modifiers."""

    spans = True

    def encode(self, argument: Argument) -> Encoding:
        if isinstance(argument, Modified) and argument.neg:
            raise Rejected(f"{self.name} takes no neg modifier", "neg_lo:[...] and neg_hi:[...] negate its halves")
        return super().encode(argument)


class WidePackedSource(PackedSource, MatrixSrcC):
    """A source of two 64-bit elements. A constant, or a scalar register without a width, is broadcast to both."""

    spans = True

    def decode_register(self, code: int, instruction: int) -> Register:
        register = super().decode_register(code, instruction)
        is_broadcast = register.file in self.registers.any_width
        return register if is_broadcast else self.registers.decode_register(code, self.number_type.width)
