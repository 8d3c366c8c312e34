"""The export encoding, which sends four registers to a render target or to a later pipeline stage."""

from collections.abc import Iterator, Mapping

from amdgpu_common.encodings.memory import MemoryContext, MemoryEncoding
from amdgpu_core.plugin import Field, Format, Shape, Target, bit, bits
lazy from amdgpu_common.operands.export import CompressedPairRule, ExportSource, ExportTarget, RepeatedExportSource


def create_export_format(name: str, identity: Mapping[Field, int], **flags: Field) -> Format:
    """Return an export format. `flags` has the optional fields: `compr`, `vm` and `row_en`."""
    fields = {"en": bits(3, 0), "target": bits(9, 4), "done": bit(11), "vsrc": bits(63, 32)}
    return Format(name, 8, identity, opcode=Field(), **fields, **flags)


def enumerate_targets(prefix: str, first_code: int, count: int) -> dict[str, int]:
    """Return the codes of the export targets `prefix0`, `prefix1` and so on."""
    return {f"{prefix}{index}": first_code + index for index in range(count)}


class ExportEncoding(MemoryEncoding[None]):
    def __init__(self, layout: Format, context: MemoryContext, export_targets: Mapping[str, int]) -> None:
        super().__init__(layout, context)
        self.export_targets = export_targets

    def create_shapes(self, profile: None, target: Target) -> Iterator[Shape]:
        registers, layout = self.get_registers(target), self.format
        destination = ExportTarget("target", layout.target, self.export_targets)
        fields = [layout.vsrc[8 * index : 8 * index + 8] for index in range(4)]
        sources = [ExportSource(registers, index, fields[index], layout.en[index]) for index in range(4)]
        yield Shape([destination, *sources], self.create_flags("done", "vm"), reads=("exec",))
        if self.has_field("row_en"):
            modifiers = [*self.create_flags("done"), self.create_required_flag("row_en")]
            yield Shape([destination, *sources], modifiers, reads=("exec", "m0"))
        if self.has_field("compr"):
            sources = [
                operand_class(registers, 2 * pair + half, fields[pair], layout.en[2 * pair : 2 * pair + 2])
                for pair in range(2)
                for half, operand_class in enumerate((ExportSource, RepeatedExportSource))
            ]
            modifiers = [*self.create_flags("done"), self.create_required_flag("compr"), *self.create_flags("vm")]
            rules = [CompressedPairRule("src0", "src1"), CompressedPairRule("src2", "src3")]
            yield Shape([destination, *sources], modifiers, rules=rules, reads=("exec",))
