"""The base class of the vector memory, LDS and export encodings."""

from collections.abc import Callable, Iterable, Mapping
lazy from copy import copy

from amdgpu_common.operands.cache_policy import CachePolicy, MemoryOperation
from amdgpu_common.operands.modifiers import ClearedFlag
from amdgpu_common.profiles.vmem import VmemProfile
from amdgpu_common.registers import RegisterSet, ScalarRegisters, VectorRegisters
from amdgpu_core.plugin import (
    Access,
    Argument,
    Encoding,
    Feature,
    Field,
    Flag,
    Format,
    Keyword,
    Operand,
    Record,
    Rejected,
    Shape,
    Target,
    Variant,
    Word,
)

_SCALAR_CODE_BITS = 7


class MemoryContext(Record):
    """The parameters that all memory encodings of a generation share."""

    get_registers: Callable[[Target], RegisterSet]
    cache_policy: CachePolicy


class Off(Keyword):
    """`off`, in the position of an unused register operand."""

    def __init__(self, name: str, hint: str) -> None:
        super().__init__("off", name)
        self.hint = hint

    def encode(self, argument: Argument) -> Encoding:
        if not isinstance(argument, Word) or argument.text != self.word:
            raise Rejected(f"{self.name} must be off here, not {argument}", self.hint)
        return Encoding()


def create_rejected_lds_flag() -> Operand:
    """Return the `lds` modifier of a load that has a destination register."""
    hint = "omit the first operand; the data is written to the LDS address in M0"
    return ClearedFlag("lds", "a load with lds takes no data register", hint)


class MemoryEncoding[Profile](Variant[Profile]):
    """Operands are named for the fields of the format, and a modifier exists only if the format has its field."""

    def __init__(self, layout: Format, context: MemoryContext, requires: Feature | None = None) -> None:
        super().__init__(layout, self.create_shapes, requires=requires)
        self.get_registers, self.cache_policy = context

    def create_shapes(self, profile: Profile, target: Target) -> Iterable[Shape]:
        raise NotImplementedError

    def has_field(self, name: str) -> bool:
        return name in self.format.fields

    def create_flags(self, *names: str) -> list[Operand]:
        """Return a flag for each of `names` that is a field of the format."""
        return [Flag(name, self.format.fields[name]) for name in names if self.has_field(name)]

    def create_required_flag(self, name: str) -> Operand:
        return Flag(name, self.format.fields[name], required=True)

    def create_cache_modifiers(self, operation: MemoryOperation, missing_flag: str = "") -> list[Operand]:
        return self.cache_policy.create_modifiers(self.format, operation, missing_flag)

    def create_address(self, target: Target, name: str, width: int = 1, access: Access = Access.READ) -> Operand:
        return VectorRegisters(self.get_registers(target), name, self.format.fields[name], width, access)

    def create_data(
        self, target: Target, name: str, width: int, access: Access = Access.READ, *, is_aligned: bool = True
    ) -> Operand:
        """Return vector registers, which may be AGPRs if the format has an `acc` bit."""
        registers, fields = self.get_registers(target), self.format.fields
        if not is_aligned:
            registers = copy(registers)
            registers.even_vectors = False
        return VectorRegisters(registers, name, fields[name], width, access, accumulator=fields.get("acc"))

    def create_descriptor(self, target: Target, name: str, width: int) -> Operand:
        """Return the SGPRs of a resource descriptor. A narrow field drops the low bits, which alignment makes 0."""
        field = self.format.fields[name]
        shift = _SCALAR_CODE_BITS - field.width
        return ScalarRegisters(self.get_registers(target), name, field, width, shift=shift, without=("null",))


class CacheControlEncoding(MemoryEncoding[VmemProfile | None]):
    """Instructions without operands that write back or invalidate a cache. The profile None has no modifiers."""

    def __init__(
        self,
        layout: Format,
        context: MemoryContext,
        requires: Feature | None = None,
        *,
        fixed: Mapping[Field, int] = frozendict(),
    ) -> None:
        super().__init__(layout, context, requires)
        self.fixed = fixed

    def create_shapes(self, profile: VmemProfile | None, target: Target) -> Iterable[Shape]:
        modifiers = self.create_cache_modifiers(profile.operation, profile.missing_flag) if profile else []
        return [Shape((), modifiers, self.fixed, reads=("exec",))]
