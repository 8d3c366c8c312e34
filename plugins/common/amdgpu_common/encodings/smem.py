"""The scalar memory encodings."""

from collections.abc import Callable, Iterator

from amdgpu_common.encodings.salu import SCALAR_SUFFIXES
from amdgpu_common.operands.cache_policy import CachePolicy, MemoryOperation
from amdgpu_common.operands.immediates import BitPattern
from amdgpu_common.profiles.smem import DESCRIPTOR_WIDTH, POINTER_WIDTH, SmemProfile
from amdgpu_common.registers import RegisterSet, ScalarRegisters
from amdgpu_core.plugin import Access, Feature, Field, Flag, Format, Integer, Operand, Option, Shape, Target, Variant


def create_base(registers: RegisterSet, layout: Format, width: int) -> Operand:
    excluded_files = ("null",) if width == DESCRIPTOR_WIDTH else ()
    return ScalarRegisters(registers, "sbase", layout.sbase, width, shift=1, without=excluded_files)


def create_byte_offset(field: Field, *, signed: bool) -> Integer:
    """The top bit of `field` is a sign bit, which an unsigned offset leaves clear."""
    low, high = field.bounds(signed=True)
    hint = "put a larger offset in an SGPR" if signed else "put a larger offset in an SGPR; none may be negative here"
    return Integer("offset", field, low if signed else 0, high, hexadecimal=True, hint=hint)


class ScalarMemoryEncoding(Variant[SmemProfile]):
    """The data, the base and the cache policy. A subclass defines the offset."""

    probe_operation: MemoryOperation | None = None
    """The operation whose cache policy a probe takes, if it takes one."""

    def __init__(
        self,
        layout: Format,
        get_registers: Callable[[Target], RegisterSet],
        cache_policy: CachePolicy,
        requires: Feature | None = None,
    ) -> None:
        super().__init__(layout, self.create_shapes, SCALAR_SUFFIXES, requires=requires)
        self.get_registers, self.cache_policy = get_registers, cache_policy

    def create_offset_shapes(self, profile: SmemProfile, target: Target) -> list[Shape]:
        """Return the operands, modifiers and fixed bits of each offset syntax."""
        raise NotImplementedError

    def create_shapes(self, profile: SmemProfile, target: Target) -> Iterator[Shape]:
        registers, layout = self.get_registers(target), self.format
        if not profile.base_width:
            yield Shape(self._create_data(registers, profile, profile.operation))
            return
        base, offsets = create_base(registers, layout, profile.base_width), self.create_offset_shapes(profile, target)
        operations = [profile.operation]
        if profile.operation is MemoryOperation.ATOMIC:
            operations.append(MemoryOperation.RETURNING_ATOMIC)
        for operation in operations:
            operands = [*self._create_data(registers, profile, operation), base]
            policy_operation = operation or self.probe_operation
            modifiers = self.cache_policy.create_modifiers(layout, policy_operation) if policy_operation else []
            if operation and profile.base_width == POINTER_WIDTH and "scale_offset" in layout.fields:
                modifiers.insert(0, Flag("scale_offset", layout.scale_offset))
            for offset in offsets:
                yield offset._replace(operands=[*operands, *offset.operands], modifiers=[*offset.modifiers, *modifiers])

    def _create_data(
        self, registers: RegisterSet, profile: SmemProfile, operation: MemoryOperation | None
    ) -> list[Operand]:
        match operation:
            case None:
                return [BitPattern("probe", self.format.sdata[: profile.probe_bits])] if profile.probe_bits else []
            case MemoryOperation.SCALAR_LOAD:
                name, access = "sdst", Access.WRITE
            case MemoryOperation.RETURNING_ATOMIC:
                name, access = "sdata", Access.UPDATE
            case _:
                name, access = "sdata", Access.READ
        return [ScalarRegisters(registers, name, self.format.sdata, profile.data_width, access, without=("m0", "exec"))]


class DualOffsetSmemEncoding(ScalarMemoryEncoding):
    """The hardware adds both an immediate and a register offset. An omitted register encodes as `null`."""

    prints_zero_offset = False
    """Whether `offset:0x0` is printed after a register offset."""

    def create_offset_shapes(self, profile: SmemProfile, target: Target) -> list[Shape]:
        registers, layout = self.get_registers(target), self.format
        offset = create_byte_offset(layout.offset, signed=profile.base_width == POINTER_WIDTH)
        soffset = ScalarRegisters(registers, "soffset", layout.soffset)
        null_soffset = {layout.soffset: registers.null.code}
        return [
            Shape([offset], fixed=null_soffset),
            Shape([soffset], [Option(offset, always_shown=self.prints_zero_offset)]),
            Shape(fixed=null_soffset, decodes=False),
        ]
