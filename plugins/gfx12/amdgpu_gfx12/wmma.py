"""The operands and modifiers of WMMA and SWMMAC, and of the scaled instructions of gfx125x."""

from collections.abc import Iterator

from amdgpu_common.constants import NumberType
from amdgpu_common.encodings.matrix import (
    create_distributed_wmma_shape,
    create_reuse_flags,
    create_scaled_format,
    create_vgpr_source,
)
from amdgpu_common.encodings.valu import (
    OPTIONAL_E64,
    ValuFeatures,
    get_constant_bus,
    get_state_reads,
    get_unused_source_values,
)
from amdgpu_common.operands.matrix import FormattedMatrixSource, MatrixWidthRule
from amdgpu_common.operands.modifiers import NumberedChoice
from amdgpu_common.profiles.matrix import WmmaProfile
from amdgpu_common.registers import FIRST_VECTOR_CODE
from amdgpu_common.sources import REGISTER_OR_INLINE, Source
from amdgpu_core.plugin import LLVM24, Argument, Field, Format, Operand, Option, Rejected, Rule, Shape, Target, Variant

from .processors import GFX1250
from .valu import VALU, VOP3P_FORMAT, get_valu_features

_ELEMENT_FORMATS = ("MATRIX_FMT_FP8", "MATRIX_FMT_BF8", "MATRIX_FMT_FP6", "MATRIX_FMT_BF6", "MATRIX_FMT_FP4")
_WIDTHS_BY_ELEMENT_FORMAT = (16, 16, 12, 12, 8)
_FP4_CODE = _ELEMENT_FORMATS.index("MATRIX_FMT_FP4")
_SCALE_ROWS = ("MATRIX_SCALE_ROW0", "MATRIX_SCALE_ROW1")
_SCALE_FORMATS = ("MATRIX_SCALE_FMT_E8", "MATRIX_SCALE_FMT_E5M3", "MATRIX_SCALE_FMT_E4M3")

_SCALED_FORMAT = create_scaled_format(VOP3P_FORMAT, VOP3P_FORMAT)


class ScaleFormatRule(Rule):
    """Only an fp4 matrix can have another scale format than E8, and two fp4 matrices must have the same one."""

    watches = ("matrix_a_fmt", "matrix_b_fmt", "matrix_a_scale_fmt", "matrix_b_scale_fmt")

    def check(self, bits: int, *arguments: Argument | None) -> None:
        layout = _SCALED_FORMAT
        is_fp4 = [field.extract(bits) == _FP4_CODE for field in (layout.op_sel, layout.op_sel_hi)]
        scale_codes = [field[:2].extract(bits) for field in (layout.scale_neg_lo, layout.scale_neg_hi)]
        for index, name in enumerate(self.watches[2:]):
            if scale_codes[index] and not is_fp4[index]:
                raise Rejected(f"{arguments[2 + index]} needs {self.watches[index]}:MATRIX_FMT_FP4", subject=name)
        if all(is_fp4) and scale_codes[0] != scale_codes[1]:
            raise Rejected("two fp4 matrices must have the same scale format", subject=self.watches[3])


def _create_choice(name: str, field: Field, keywords: tuple[str, ...]) -> Operand:
    return Option(NumberedChoice(name, field, keywords))


def _create_scale_shape(features: ValuFeatures, scale_type: NumberType, layout: Format, prefix: str = "") -> Shape:
    """Return the shape of a scale load, whose fields in `layout` have names that start with `prefix`."""
    op_sel, op_sel_hi, neg_lo, neg_hi, unused_src2 = (
        layout.fields[prefix + name] for name in ("op_sel", "op_sel_hi", "neg_lo", "neg_hi", "src2")
    )
    return Shape(
        [
            Source(features.registers, name, layout.fields[name], scale_type, REGISTER_OR_INLINE)
            for name in (f"{prefix}src0", f"{prefix}src1")
        ],
        (
            _create_choice("matrix_a_scale", op_sel[0], _SCALE_ROWS),
            _create_choice("matrix_b_scale", op_sel_hi[0], _SCALE_ROWS),
            _create_choice("matrix_a_scale_fmt", neg_lo[:2], _SCALE_FORMATS),
            _create_choice("matrix_b_scale_fmt", neg_hi[:2], _SCALE_FORMATS),
            *create_reuse_flags(op_sel, op_sel_hi),
        ),
        fixed={unused_src2: FIRST_VECTOR_CODE},
        bus=get_constant_bus(features),
        reads=get_state_reads(),
    )


def _create_matrix_shape(features: ValuFeatures, profile: WmmaProfile, layout: Format, scales: Shape) -> Shape:
    """Return the shape of a matrix instruction, with the operands and modifiers of `scales` after the matrices."""
    shape = create_distributed_wmma_shape(features, profile, layout)
    operands, choices = list(shape.operands), []
    if profile.has_formats:
        format_modifiers = {"src0": ("matrix_a_fmt", layout.op_sel), "src1": ("matrix_b_fmt", layout.op_sel_hi)}
        inputs = [
            FormattedMatrixSource(
                *modifier,
                _WIDTHS_BY_ELEMENT_FORMAT,
                *(create_vgpr_source(features.registers, layout, name, width) for width in (16, 12, 8)),
            )
            for name, modifier in format_modifiers.items()
        ]
        operands[1:3] = inputs
        choices = [_create_choice(*modifier, _ELEMENT_FORMATS) for modifier in format_modifiers.values()]
        shape = shape._replace(rules=[*map(MatrixWidthRule, inputs)], fixed={})
    return shape._replace(
        operands=(*operands, *scales.operands),
        modifiers=(*choices, *scales.modifiers, *shape.modifiers),
        fixed={**shape.fixed, **scales.fixed},
        bus=scales.bus,
    )


def _create_wmma_shapes(profile: WmmaProfile, target: Target) -> Iterator[Shape]:
    """On gfx125x, LLVM 24 negates only C in a dense instruction with f32 or narrower floats."""
    if target.has(GFX1250 & LLVM24) and profile.c_type.name in ("f16", "bf16", "f32") and not profile.index_width:
        profile = profile._replace(input_type=profile.input_type._replace(neg_lo_sources=(2,), neg_hi_sources=(2,)))
    yield _create_matrix_shape(get_valu_features(target), profile, VOP3P_FORMAT, Shape())


def _create_scaled_shapes(profile: WmmaProfile, target: Target) -> Iterator[Shape]:
    assert profile.scale_type
    features, layout = get_valu_features(target), _SCALED_FORMAT
    scales = _create_scale_shape(features, profile.scale_type, layout, "scale_")
    shape = _create_matrix_shape(features, profile, layout, scales)
    if profile.has_formats and target.has(LLVM24):
        shape = shape._replace(rules=(*shape.rules, ScaleFormatRule()))
    yield shape._replace(fixed={**shape.fixed, layout.matrix_opcode: profile.matrix_opcode})


def _create_load_scale_shapes(features: ValuFeatures, scale_type: NumberType, layout: Format) -> Iterator[Shape]:
    shape = _create_scale_shape(features, scale_type, layout)
    yield shape._replace(fixed={**shape.fixed, **get_unused_source_values(features, layout, 2)})


WMMA_VARIANT = Variant(VOP3P_FORMAT, _create_wmma_shapes, OPTIONAL_E64)
SCALED_WMMA_VARIANT = Variant(_SCALED_FORMAT, _create_scaled_shapes, OPTIONAL_E64)
LOAD_SCALE_VARIANT = VALU.create_variant(VOP3P_FORMAT, _create_load_scale_shapes, OPTIONAL_E64)
