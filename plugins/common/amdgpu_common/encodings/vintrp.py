"""VINTRP: interpolation that reads a pixel's attributes directly from LDS, at the address in M0."""

from collections.abc import Iterator, Mapping, Sequence

from amdgpu_common.constants import F32
from amdgpu_common.encodings.valu import SOURCE_NAMES, Valu, ValuFeatures, get_state_reads, get_unused_source_values
from amdgpu_common.operands.interpolation import Attribute
from amdgpu_common.operands.vop import ABS, NEG, OpSel, OutputModifier
from amdgpu_common.profiles.interpolation import VintrpProfile
from amdgpu_common.registers import VectorRegisters
from amdgpu_common.sources import OperandKinds, Source
from amdgpu_core.plugin import Choice, Field, Flag, Format, Operand, Shape, Variant, bits

_PARAMETER_SLOTS = ("p10", "p20", "p0")
_IMPLICIT_READS = ("m0", *get_state_reads(F32))


def _create_vintrp_shapes(features: ValuFeatures, profile: VintrpProfile, layout: Format) -> Iterator[Shape]:
    registers, vsrc = features.registers, layout.vsrc
    operands = (
        VectorRegisters(registers, "vdst", layout.vdst, access=profile.dst_access),
        Choice("slot", vsrc, _PARAMETER_SLOTS) if profile.is_move else VectorRegisters(registers, "vsrc", vsrc),
        Attribute(layout.attr, layout.attr_chan),
    )
    yield Shape(operands, reads=_IMPLICIT_READS)


def create_vintrp_variant(
    valu: Valu, identity: Mapping[Field, int], suffixes: Sequence[str] = ("_e32",)
) -> Variant[VintrpProfile]:
    layout = Format(
        "VINTRP",
        4,
        identity,
        vsrc=bits(7, 0),
        attr_chan=bits(9, 8),
        attr=bits(15, 10),
        opcode=bits(17, 16),
        vdst=bits(25, 18),
    )
    return valu.create_variant(layout, _create_vintrp_shapes, suffixes)


def _create_vop3_shapes(features: ValuFeatures, profile: VintrpProfile, layout: Format) -> Iterator[Shape]:
    def create_source(index: int) -> Operand:
        name, kinds = SOURCE_NAMES[index], OperandKinds.VGPR
        return Source(features.registers, name, layout.fields[name], F32, kinds, neg=NEG[index], abs=ABS[index])

    operands = [
        VectorRegisters(features.registers, "vdst", layout.vdst, access=profile.dst_access),
        Choice("slot", layout.src1, _PARAMETER_SLOTS) if profile.is_move else create_source(1),
        Attribute(layout.attr, layout.attr_chan),
        *[create_source(2)] * profile.has_src2,
    ]
    modifiers = [
        *[Flag("high", layout.high)] * profile.has_16_bit_attribute,
        Flag("clamp", layout.clamp),
        *[OutputModifier()] * profile.has_omod,
        *[OpSel((0, None, 2, 3))] * profile.has_op_sel,
    ]
    fixed = get_unused_source_values(features, layout, 2 + profile.has_src2)
    yield Shape(operands, modifiers, fixed, reads=_IMPLICIT_READS, bare=profile.has_16_bit_attribute)


def create_vintrp_e64_variant(valu: Valu, opcode_base: int = 0) -> Variant[VintrpProfile]:
    """Return the VOP3 variant. The attribute is encoded in the src0 field, although it is written after src1."""
    src0 = valu.vop3_format.src0
    layout = valu.vop3_format.derive(src0=None, attr=src0[:6], attr_chan=src0[6:8], high=src0[8])
    return valu.create_variant(layout, _create_vop3_shapes, ("_e64",), opcode_base=opcode_base)
