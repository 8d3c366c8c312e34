"""The parts of the matrix encodings that several generations share."""

from amdgpu_common.constants import B32
from amdgpu_common.encodings.valu import ValuFeatures, get_state_reads
from amdgpu_common.operands.matrix import MatrixSrcC
from amdgpu_common.operands.vop3p import create_source_bits
from amdgpu_common.profiles.matrix import WmmaProfile
from amdgpu_common.registers import RegisterSet, VectorRegisters
from amdgpu_common.sources import OperandKinds, Source
from amdgpu_core.plugin import Access, Field, Flag, Format, Integer, Operand, Option, Shape


def create_scaled_format(scale_format: Format, matrix_format: Format) -> Format:
    """Return the format of a scale load followed by a matrix instruction, as one instruction of four dwords.

    `opcode` is that of the scale load, whose other fields get the prefix `scale_`. The second is `matrix_opcode`.
    """

    def shift_field(field: Field) -> Field:
        return Field(*((position + 8 * scale_format.size, width) for position, width in field.pieces))

    return Format(
        "VOP3PX2",
        scale_format.size + matrix_format.size,
        {**scale_format.identity, **{shift_field(field): value for field, value in matrix_format.identity.items()}},
        **{name if name == "opcode" else f"scale_{name}": field for name, field in scale_format.fields.items()},
        **{
            "matrix_opcode" if name == "opcode" else name: shift_field(field)
            for name, field in matrix_format.fields.items()
        },
    )


def create_vgpr_source(registers: RegisterSet, layout: Format, name: str, width: int) -> Source:
    return Source(registers, name, layout.fields[name], B32.with_width(width), OperandKinds.VGPR)


def create_wmma_operands(registers: RegisterSet, profile: WmmaProfile, layout: Format) -> list[Operand]:
    access = Access.UPDATE if profile.index_width or profile.has_op_sel else Access.WRITE
    return [
        VectorRegisters(registers, "vdst", layout.vdst, profile.d_width or profile.c_type.width, access),
        create_vgpr_source(registers, layout, "src0", profile.a_width),
        create_vgpr_source(registers, layout, "src1", profile.b_width),
        create_vgpr_source(registers, layout, "src2", profile.index_width)
        if profile.index_width
        else MatrixSrcC(registers, "src2", layout.src2, profile.c_type, OperandKinds.VGPR | OperandKinds.INLINE),
    ]


def create_wmma_modifiers(profile: WmmaProfile, layout: Format) -> list[Operand]:
    """Return `neg_lo`, `neg_hi` and `clamp`, which are printed last in every WMMA instruction that has them."""
    input_type = profile.input_type
    modifiers = []
    for name, source_indexes in (("neg_lo", input_type.neg_lo_sources), ("neg_hi", input_type.neg_hi_sources)):
        if used_indexes := tuple(index for index in source_indexes if index < 2 or not profile.index_width):
            modifiers.append(create_source_bits(name, layout.fields[name], used_indexes))
    return [*modifiers, Flag("clamp", layout.clamp)] if input_type.has_clamp else modifiers


def create_reuse_flags(op_sel: Field, op_sel_hi: Field) -> tuple[Operand, ...]:
    """Return the flags that declare that the next instruction has the same A or B."""
    return Flag("matrix_a_reuse", op_sel[2]), Flag("matrix_b_reuse", op_sel_hi[2])


def create_distributed_wmma_shape(features: ValuFeatures, profile: WmmaProfile, layout: Format) -> Shape:
    """Return the shape of a WMMA or SWMMAC in which one lane holds each element, so that wave64 halves every matrix."""
    is_wave64 = features.lane_mask_width == 2
    if is_wave64:
        profile = profile._replace(
            a_width=max(profile.a_width // 2, 1),
            b_width=max(profile.b_width // 2, 1),
            c_type=profile.c_type.with_width(profile.c_type.width // 2),
        )
    modifiers: list[Operand] = []
    if profile.index_width and (key_count := profile.key_counts[is_wave64]) > 1:
        modifiers.append(Option(Integer("index_key", layout.op_sel[: key_count.bit_length() - 1])))
    if profile.has_reuse:
        modifiers += create_reuse_flags(layout.op_sel, layout.op_sel_hi)
    return Shape(
        create_wmma_operands(features.registers, profile, layout),
        (*modifiers, *create_wmma_modifiers(profile, layout)),
        fixed={layout.op_sel_hi: 0b011 if profile.has_reuse else 0b111},
        reads=get_state_reads(profile.c_type),
    )
