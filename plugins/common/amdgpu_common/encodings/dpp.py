"""DPP (data-parallel primitives): an extra dword that makes an instruction read src0 from another lane.

DPP extends any vector format with a 9-bit `src0`, which then holds a marker code. The `src0` field of the derived
format is a VGPR index.
"""

from collections.abc import Iterable
from functools import cache

from amdgpu_common.encodings.valu import ValuFeatures
from amdgpu_common.encodings.vop import SourceSlot, VopEncoding, create_e32_based_shapes, create_vop3_based_shapes
from amdgpu_common.operands.dpp import BooleanOption, DppControl, DppFeatures, LanePermutation
from amdgpu_common.profiles.valu import VopProfile
from amdgpu_common.sources import REGISTER_OR_INLINE, OperandKinds
from amdgpu_core.plugin import Format, Integer, Operand, Option, Shape, bit, bits

_DPP16_MARKER = 0xFA
_DPP8_MARKER_BASE = 0xE8


@cache
def derive_dpp16_format(base: Format) -> Format:
    """Return the DPP16 format of `base`. A 32-bit base gains `neg` and `abs`, with bits for src0 and src1."""
    start = 8 * base.size
    modifiers = {"neg": bit(start + 22) + bit(start + 20), "abs": bit(start + 23) + bit(start + 21)}
    return base.derive(
        f"{base.name}_DPP",
        base.size + 4,
        {base.src0: _DPP16_MARKER},
        src0=bits(start + 7, start),
        dpp_ctrl=bits(start + 16, start + 8),
        fi=bit(start + 18),
        bound_ctrl=bit(start + 19),
        bank_mask=bits(start + 27, start + 24),
        row_mask=bits(start + 31, start + 28),
        **(modifiers if base.size == 4 else {}),
    )


@cache
def derive_dpp8_format(base: Format) -> Format:
    """Return the DPP8 format of `base`. The low two bits of the marker encode `fi`."""
    start = 8 * base.size
    return base.derive(
        f"{base.name}_DPP8",
        base.size + 4,
        {base.src0[2:]: _DPP8_MARKER_BASE >> 2},
        fi=base.src0[:2],
        src0=bits(start + 7, start),
        dpp8=bits(start + 31, start + 8),
    )


@cache
def create_dpp_modifiers(dpp: DppFeatures, layout: Format, required_control: str = "") -> tuple[Operand, ...]:
    """Return the modifiers of `layout`, which is a DPP16 or a DPP8 format."""
    if "dpp8" in layout.fields:
        lanes = Option(LanePermutation("dpp8", layout.dpp8, 8), None)
        return lanes, BooleanOption("fi", layout.fi, (1, 2), default_code=1)
    return (
        DppControl(layout.dpp_ctrl, dpp.controls, required_control),
        Option(Integer("row_mask", layout.row_mask, hexadecimal=True), 15, always_shown=True),
        Option(Integer("bank_mask", layout.bank_mask, hexadecimal=True), 15, always_shown=True),
        BooleanOption("bound_ctrl", layout.bound_ctrl),
        *([BooleanOption("fi", layout.fi)] if dpp.has_fetch_inactive else []),
    )


def _get_profile_modifiers(dpp: DppFeatures | None, profile: VopProfile, layout: Format) -> tuple[Operand, ...]:
    """Return the DPP modifiers of `profile`, or an empty tuple if it has no form in `layout`."""
    if dpp is None or not profile.dpp:
        return ()
    checked_operands = profile.sources if dpp.accepts_64_bit_destination else profile.operand_types
    if not profile.uses_64_bit_alu and all(operand.number_type.width == 1 for operand in checked_operands):
        return create_dpp_modifiers(dpp, layout)
    if not dpp.control_for_64_bits or profile.is_compare or "dpp8" in layout.fields:
        return ()
    return create_dpp_modifiers(dpp, layout, dpp.control_for_64_bits)


@cache
def _get_source_slots(layout: Format) -> list[SourceSlot]:
    slots = [SourceSlot(layout.fields[name], OperandKinds.VGPR) for name in ("src0", "src1") if name in layout.fields]
    if "neg" not in layout.fields:
        return slots
    return [slot._replace(neg=layout.neg[index], abs=layout.abs[index]) for index, slot in enumerate(slots)]


def _create_e32_dpp_shapes(features: ValuFeatures, profile: VopProfile, layout: Format) -> Iterable[Shape]:
    if not (modifiers := _get_profile_modifiers(features.dpp, profile, layout)):
        return ()
    shape, slots = Shape(modifiers=modifiers, bare=not profile.sources or profile.is_compare), _get_source_slots(layout)
    return create_e32_based_shapes(features, profile, layout, slots, shape, is_vcc_optional=features.has_optional_vcc)


def _create_e64_dpp_shapes(features: ValuFeatures, profile: VopProfile, layout: Format) -> Iterable[Shape]:
    dpp = features.dpp
    if dpp is None or profile.is_e32_only or not (modifiers := _get_profile_modifiers(dpp, profile, layout)):
        return ()
    src1_kinds = REGISTER_OR_INLINE if dpp.has_scalar_src1 else OperandKinds.VGPR
    source_kinds = (OperandKinds.VGPR, src1_kinds, REGISTER_OR_INLINE)
    return create_vop3_based_shapes(features, profile, layout, source_kinds, modifiers)


DPP16 = VopEncoding("_dpp", _create_e32_dpp_shapes, extend_format=derive_dpp16_format)
DPP8 = VopEncoding("_dpp", _create_e32_dpp_shapes, extend_format=derive_dpp8_format)
E64_DPP16 = VopEncoding("_e64_dpp", _create_e64_dpp_shapes, is_vop3=True, extend_format=derive_dpp16_format)
E64_DPP8 = VopEncoding("_e64_dpp", _create_e64_dpp_shapes, is_vop3=True, extend_format=derive_dpp8_format)
