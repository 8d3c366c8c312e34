"""VOP3P: arithmetic on both halves of a register, mixed-precision multiply-adds and dot products."""

from collections.abc import Iterator, Sequence

from amdgpu_common.encodings.dpp import create_dpp_modifiers, derive_dpp8_format, derive_dpp16_format
from amdgpu_common.encodings.valu import (
    OPTIONAL_E64,
    SOURCE_NAMES,
    Valu,
    ValuFeatures,
    get_constant_bus,
    get_state_reads,
    get_unused_source_values,
)
from amdgpu_common.operands.vop3p import (
    PackedSource,
    SignedInputs,
    UnsignedDotDestination,
    WidePackedSource,
    create_source_bits,
)
from amdgpu_common.profiles.vop3p import Vop3pProfile
from amdgpu_common.registers import VectorRegisters
from amdgpu_common.sources import REGISTER_OR_INLINE, OperandKinds, Source
from amdgpu_core.plugin import Flag, Format, Items, Operand, Option, Shape, Variant


def _create_modifiers(profile: Vop3pProfile, layout: Format) -> Iterator[Operand]:
    def create_bits(name: str, used_indexes: tuple[int, ...], default_bit: int = 0) -> Operand:
        field, source_count = layout.fields[name], len(profile.sources)
        return create_source_bits(name, field, used_indexes, source_count=source_count, default_bit=default_bit)

    if profile.op_sel_sources is not None:
        yield create_bits("op_sel", profile.op_sel_sources)
    if profile.op_sel_sources:
        yield create_bits("op_sel_hi", profile.op_sel_sources, default_bit=int(not profile.is_mixed_precision))
    if profile.neg_sources and not profile.is_mixed_precision:
        if profile.implies_neg_lo:
            yield Option(SignedInputs(layout.neg_lo), Items((1, 1, 0)))
        else:
            yield create_bits("neg_lo", profile.neg_sources)
        yield create_bits("neg_hi", profile.neg_sources)
    if profile.has_clamp:
        yield Flag("clamp", layout.clamp)


def _create_shape(
    features: ValuFeatures,
    profile: Vop3pProfile,
    layout: Format,
    source_kinds: Sequence[OperandKinds],
    dpp_modifiers: Sequence[Operand] = (),
) -> Shape:
    registers = features.registers
    operands: list[Operand] = [
        VectorRegisters(registers, "vdst", layout.vdst, profile.sources[0].width, profile.dst_access)
    ]
    for index, number_type in enumerate(profile.sources):
        name, kinds = SOURCE_NAMES[index], source_kinds[index]
        field = layout.fields[name]
        if profile.is_mixed_precision:
            # With DPP, LLVM accepts a literal here and omits it from the encoding.
            neg_bit, abs_bit = layout.neg_lo[index], layout.neg_hi[index]
            source = Source(registers, name, field, number_type, kinds, neg=neg_bit, abs=abs_bit, lost=("literal",))
        else:
            operand_class = PackedSource if index in profile.neg_sources else Source
            if number_type.width > 2:
                operand_class = WidePackedSource
            source = operand_class(registers, name, field, number_type, kinds)
        operands.append(source)
    fixed = {} if dpp_modifiers else get_unused_source_values(features, layout, len(profile.sources))
    # By default, the high half of the result comes from the high halves of the sources.
    fixed[layout.op_sel_hi] = 0 if profile.is_mixed_precision else 0b111
    return Shape(
        operands,
        (*_create_modifiers(profile, layout), *dpp_modifiers),
        fixed=fixed,
        bus=get_constant_bus(features),
        reads=get_state_reads(*profile.sources),
    )


def _create_plain_shapes(features: ValuFeatures, profile: Vop3pProfile, layout: Format) -> Iterator[Shape]:
    kinds = REGISTER_OR_INLINE | OperandKinds.LITERAL if features.has_vop3_literals else REGISTER_OR_INLINE
    src0_kinds = kinds if profile.is_reversed else kinds | OperandKinds.LDS_DIRECT
    shape = _create_shape(features, profile, layout, (src0_kinds, kinds, kinds))
    if profile.implies_neg_lo:
        shape = shape._replace(fixed={**shape.fixed, layout.neg_lo: 0b011})
    elif profile.is_signed:
        destination = UnsignedDotDestination(features.registers, "vdst", layout.vdst, access=profile.dst_access)
        shape = shape._replace(operands=[destination, *shape.operands[1:]])
    yield shape._replace(decodes=False) if profile.is_signed else shape


def _create_dpp_shapes(features: ValuFeatures, profile: Vop3pProfile, layout: Format) -> Iterator[Shape]:
    if (dpp := features.dpp) and (src2_kinds := profile.dpp_src2_kinds):
        src1_kinds = src2_kinds if profile.is_dot_product and dpp.has_scalar_src1 else OperandKinds.VGPR
        source_kinds = (OperandKinds.VGPR, src1_kinds, src2_kinds)
        yield _create_shape(features, profile, layout, source_kinds, create_dpp_modifiers(dpp, layout))


def create_vop3p_variants(valu: Valu, layout: Format, *, has_dpp: bool = False) -> list[Variant[Vop3pProfile]]:
    dpp_formats = (derive_dpp16_format(layout), derive_dpp8_format(layout)) if has_dpp else ()
    return [
        valu.create_variant(layout, _create_plain_shapes, OPTIONAL_E64),
        *(valu.create_variant(dpp_format, _create_dpp_shapes, ("_e64_dpp",)) for dpp_format in dpp_formats),
    ]
