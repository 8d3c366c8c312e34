"""The operands and rules of MFMA and of its sparse form, SMFMAC."""

from collections.abc import Iterator

from amdgpu_common.constants import B32, NumberType
from amdgpu_common.encodings.matrix import create_scaled_format, create_vgpr_source
from amdgpu_common.encodings.valu import OPTIONAL_E64, ValuFeatures, get_constant_bus, get_state_reads
from amdgpu_common.operands.matrix import FormattedMatrixSource, MatrixSrcC, MatrixWidthRule
from amdgpu_common.operands.vop3p import create_source_bits
from amdgpu_common.profiles.matrix import Pipeline
from amdgpu_common.registers import VectorRegisters
from amdgpu_common.sources import REGISTER_OR_INLINE, OperandKinds, Source
from amdgpu_core.plugin import (
    Access,
    Argument,
    Format,
    Integer,
    Operand,
    Option,
    Rejected,
    Rule,
    Shape,
    Target,
    Variant,
    as_register,
    bit,
    bits,
)

from .mfma_profile import MfmaProfile
from .processors import GFX90A, GFX940
from .registers import registers
from .valu import VALU, VOP3P_FORMAT

_MAI_FORMAT = VOP3P_FORMAT.derive(
    "VOP3P_MAI",
    neg_hi=None,
    op_sel=None,
    op_sel_hi=None,
    clamp=None,
    neg_lo=None,
    cbsz=bits(10, 8),
    abid=bits(14, 11),
    acc_cd=bit(15),
    acc=bits(60, 59),
    blgp=bits(63, 61),
)
"""`acc` selects AGPRs for A and for B, and `acc_cd` for both C and D."""
_SCALED_FORMAT = create_scaled_format(VOP3P_FORMAT, _MAI_FORMAT)
_WIDTHS_BY_ELEMENT_FORMAT = (8, 8, 6, 6, 4, 8, 8, 8)
_VECTOR_KINDS = OperandKinds.VGPR | OperandKinds.AGPR


class NoPartialOverlapRule(Rule):
    """A wide D is written in several passes, which would overwrite parts of a shifted C before they are read."""

    watches = ("vdst", "src2")

    def check(self, bits: int, *arguments: Argument | None) -> None:
        vdst, src2 = (None if argument is None else as_register(argument) for argument in arguments)
        if vdst and src2 and vdst.file is src2.file and 0 < abs(vdst.first - src2.first) < vdst.width:
            hint = "use the same registers for both, or disjoint ranges"
            raise Rejected(f"src2 {src2} partly overlaps the destination {vdst}", hint, subject="src2")


def _create_matrix_shape(profile: MfmaProfile, target: Target, layout: Format) -> Shape:
    register_set, c_type, input_width = registers(target), profile.c_type, profile.input_width

    def create_input(index: int, width: int) -> Source:
        name, number_type = f"src{index}", B32.with_width(width)
        return Source(
            register_set, name, layout.fields[name], number_type, _VECTOR_KINDS, accumulator=layout.acc[index]
        )

    def create_option(name: str) -> Operand:
        return Option(Integer(name, layout.fields[name]))

    # gfx908 requires AGPRs for C and D, and has a hardware bug with an inline constant as C.
    requires_agprs = not target.has(GFX90A)
    acc_cd = None if requires_agprs else layout.acc_cd
    access = Access.UPDATE if profile.is_sparse else Access.WRITE
    vdst = VectorRegisters(
        register_set, "vdst", layout.vdst, c_type.width, access, accumulator=acc_cd, agprs=requires_agprs
    )
    reads = get_state_reads(c_type)
    if profile.is_sparse:
        indexes = create_vgpr_source(register_set, layout, "src2", 1)
        operands = (vdst, create_input(0, input_width), create_input(1, 2 * input_width), indexes)
        return Shape(operands, (create_option("cbsz"), create_option("abid")), reads=reads)

    src2_kinds = OperandKinds.AGPR if requires_agprs else _VECTOR_KINDS | OperandKinds.INLINE
    src2 = MatrixSrcC(register_set, "src2", layout.src2, c_type, src2_kinds, accumulator=acc_cd)
    if profile.has_formats:
        inputs = [
            FormattedMatrixSource(
                name,
                layout.fields[name],
                _WIDTHS_BY_ELEMENT_FORMAT,
                *(create_input(index, width) for width in (8, 6, 4)),
            )
            for index, name in enumerate(("cbsz", "blgp"))
        ]
        modifiers = (create_option("cbsz"), create_option("blgp"))
        return Shape((vdst, *inputs, src2), modifiers, rules=[*map(MatrixWidthRule, inputs)], reads=reads)

    has_neg = profile.pipeline is Pipeline.DGEMM and target.has(GFX940)
    return Shape(
        (vdst, create_input(0, input_width), create_input(1, input_width), src2),
        (
            create_option("cbsz"),
            create_option("abid"),
            create_source_bits("neg", layout.blgp) if has_neg else create_option("blgp"),
        ),
        rules=[NoPartialOverlapRule()] if c_type.width > 4 else [],
        reads=reads,
    )


def _create_mfma_shapes(profile: MfmaProfile, target: Target) -> Iterator[Shape]:
    yield _create_matrix_shape(profile, target, _MAI_FORMAT)


def _create_scaled_shapes(profile: MfmaProfile, target: Target) -> Iterator[Shape]:
    """Together, `op_sel` and `op_sel_hi` select a byte of each scale operand."""
    layout = _SCALED_FORMAT
    shape = _create_matrix_shape(profile, target, layout)
    scales = [create_vgpr_source(registers(target), layout, name, 1) for name in ("scale_src0", "scale_src1")]
    byte_selects = (
        create_source_bits("op_sel", layout.scale_op_sel, (0, 1)),
        create_source_bits("op_sel_hi", layout.scale_op_sel_hi, (0, 1), always_shown=True),
    )
    yield shape._replace(
        operands=(*shape.operands, *scales),
        modifiers=(*byte_selects, *shape.modifiers),
        fixed={layout.matrix_opcode: profile.matrix_opcode, layout.abid: 1},
    )


def _create_load_scale_shapes(features: ValuFeatures, scale_type: NumberType, layout: Format) -> Iterator[Shape]:
    yield Shape(
        [
            Source(features.registers, name, layout.fields[name], scale_type, REGISTER_OR_INLINE)
            for name in ("src0", "src1")
        ],
        (
            create_source_bits("op_sel", layout.op_sel, source_count=2),
            create_source_bits("op_sel_hi", layout.op_sel_hi, source_count=2, default_bit=1),
        ),
        fixed={layout.op_sel_hi: 0b111},
        bus=get_constant_bus(features),
        reads=get_state_reads(),
    )


MFMA_VARIANT = Variant(_MAI_FORMAT, _create_mfma_shapes, OPTIONAL_E64)
SCALED_MFMA_VARIANT = Variant(_SCALED_FORMAT, _create_scaled_shapes, OPTIONAL_E64)
LOAD_SCALE_VARIANT = VALU.create_variant(VOP3P_FORMAT, _create_load_scale_shapes, OPTIONAL_E64)
