"""VOP1, VOP2, VOPC and VOP3: the shapes of a profile in the 32-bit (e32) and 64-bit (e64) encodings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from amdgpu_common.constants import restrict_for_sdwa_and_dpp
from amdgpu_common.encodings.valu import (
    SOURCE_NAMES,
    Valu,
    ValuFeatures,
    get_constant_bus,
    get_state_reads,
    get_unused_source_values,
)
from amdgpu_common.operands.vop import (
    ABS,
    NEG,
    OP_SEL,
    OP_SEL_DST,
    VOP3B_SDST,
    EarlyClobberRule,
    LaneMaskDestination,
    LaneMaskSource,
    LaneSelect,
    OpSel,
    OutputModifier,
    True16E32Operand,
    True16Operand,
    UnmodifiedFirstConstantRule,
    VccOperand,
)
from amdgpu_common.profiles.valu import EXEC_MASK, K64, LANE_INDEX, LANE_MASK, VopOperandType, VopProfile
from amdgpu_common.registers import ScalarRegisters, VectorRegisters
from amdgpu_common.sources import REGISTER_OR_INLINE, SCALAR_KINDS, LiteralOperand, OperandKinds, Source
from amdgpu_core.plugin import Access, Bus, Field, Flag, Format, Operand, Record, Row, Shape, Table, Variant, bit, bits

_SRC0, _SRC1, _VDST = bits(8, 0), bits(16, 9), bits(24, 17)
VOP1_FORMAT = Format("VOP1", 4, {bits(31, 25): 0x3F}, src0=_SRC0, opcode=bits(16, 9), vdst=_VDST)
VOP2_FORMAT = Format("VOP2", 4, {bit(31): 0}, src0=_SRC0, src1=_SRC1, vdst=_VDST, opcode=bits(30, 25))
VOPC_FORMAT = Format("VOPC", 4, {bits(31, 25): 0x3E}, src0=_SRC0, src1=_SRC1, opcode=bits(24, 17))

ZERO_DWORD_VARIANT: Variant[None] = Variant(
    Format("VOP2", 4, {bits(31, 0): 0}, opcode=Field()), lambda profile, target: [Shape(bare=True)], ("_e32",)
)
"""The variant of an instruction that is a dword of zeros."""

_ALL_KINDS = SCALAR_KINDS | OperandKinds.VGPR | OperandKinds.LDS_DIRECT | OperandKinds.AGPR
_VOP3_KINDS = REGISTER_OR_INLINE | OperandKinds.LDS_DIRECT
_NEG_BITS, _ABS_BITS, _OP_SEL_BITS = ([field[index] for index in range(field.width)] for field in (NEG, ABS, OP_SEL))


class SourceSlot(Record):
    """The fields in which an encoding stores a source, and the arguments that they can represent."""

    field: Field
    kinds: OperandKinds
    neg: Field | None = None
    abs: Field | None = None
    high: Field | None = None
    """In VOP3, the `op_sel` bit that selects the high half."""
    folds_sign: bool = False
    """Whether `neg` and `abs` are applied to a constant, because the encoding has no bits for them."""
    has_sdwa_form: bool = False
    """Whether a source with `sext` can match an SDWA form instead. If not, that modifier is Lossy."""
    is_dpp: bool = False


class _SourceConstraints(Record):
    """The attributes of a profile that affect its sources. Profiles that agree on them share cached operands."""

    is_reversed: bool
    is_e32_only: bool
    has_carry_out: bool
    writes_src0: bool
    has_k64: bool


def _get_source_constraints(profile: VopProfile) -> _SourceConstraints:
    return _SourceConstraints(
        profile.is_reversed, profile.is_e32_only, profile.has_carry_out, profile.writes_src0, K64 in profile.sources
    )


def _has_sdwa_form(features: ValuFeatures, profile: VopProfile) -> bool:
    return features.sdwa is not None and features.sdwa.supports_profile(profile)


def _get_true16_syntaxes(features: ValuFeatures, profile: VopProfile) -> Sequence[bool | None]:
    """Return the `uses_halves` value of each syntax. It is None if no operand can be a VGPR half."""
    return features.true16_syntaxes if features.true16_syntaxes and profile.has_16_bit_operand else (None,)


@cache
def _create_source(
    features: ValuFeatures,
    constraints: _SourceConstraints,
    index: int,
    operand_type: VopOperandType,
    slot: SourceSlot,
    uses_halves: bool | None,
) -> Operand:
    name, registers, number_type = SOURCE_NAMES[index], features.registers, operand_type.number_type
    if operand_type is LANE_MASK:
        mask_type = number_type.with_width(features.lane_mask_width)
        return LaneMaskSource(registers, name, slot.field, mask_type, OperandKinds.SGPR)
    has_sign_modifiers = operand_type.has_sign_modifiers
    kinds = operand_type.kinds & (slot.kinds | OperandKinds.UNSUPPORTED_INLINE)
    if index or constraints.is_reversed or number_type.width > 1 or not registers.lds_direct.size:
        kinds &= ~OperandKinds.LDS_DIRECT
    if slot.high and number_type.bits == 16 and not features.has_16_bit_inline_constants:
        kinds &= ~OperandKinds.INLINE
    if slot.folds_sign and has_sign_modifiers and not constraints.is_e32_only:
        kinds |= OperandKinds.FOLDED_SIGN
    supports_sext = slot.has_sdwa_form and not has_sign_modifiers
    if supports_sext and OperandKinds.INLINE in kinds:
        kinds |= OperandKinds.FOLDED_SEXT
    if constraints.has_k64:
        kinds &= ~OperandKinds.LITERAL  # a literal must be the 64-bit one of K
    lossy_syntax = operand_type.lossy_syntax
    if constraints.has_carry_out and has_sign_modifiers:
        lossy_syntax += ("abs",)
    if not supports_sext:
        lossy_syntax += ("sext",)
    operand_class: type[Source]
    if uses_halves is None or number_type.bits != 16:
        operand_class, uses_halves = LaneSelect if operand_type is LANE_INDEX else Source, False
    else:
        operand_class = True16Operand if slot.high else True16E32Operand
    return operand_class(
        registers,
        name,
        slot.field,
        restrict_for_sdwa_and_dpp(number_type) if slot.is_dpp else number_type,
        kinds,
        neg=slot.neg if has_sign_modifiers else None,
        abs=slot.abs if has_sign_modifiers else None,
        high=slot.high if uses_halves else None,
        halves=uses_halves,
        lost=lossy_syntax,
        without=operand_type.excluded_files,
        access=Access.UPDATE if constraints.writes_src0 else Access.READ,
    )


def create_destination(
    features: ValuFeatures,
    profile: VopProfile,
    field: Field,
    uses_halves: bool | None = None,
    high: Field | None = None,
) -> Operand:
    assert profile.dst
    registers, number_type = features.registers, profile.dst.number_type
    access = Access.UPDATE if profile.reads_dst else Access.WRITE
    if profile.dst is LANE_MASK:
        return LaneMaskDestination(registers, "sdst", field, features.lane_mask_width, access)
    if profile.dst.kinds is OperandKinds.SGPR:
        return ScalarRegisters(registers, "sdst", field, 1, access, without=profile.dst.excluded_files)
    if uses_halves is not None and number_type.bits == 16:
        operand_class, high = True16Operand if high else True16E32Operand, high if uses_halves else None
        return operand_class(
            registers, "vdst", field, number_type, OperandKinds.VGPR, high=high, halves=uses_halves, access=access
        )
    if profile.dst.kinds is OperandKinds.AGPR:
        return VectorRegisters(registers, "vdst", field, number_type.width, access, agprs=True)
    return VectorRegisters(registers, "vdst", field, number_type.width, access)


@cache
def _get_implicit_operands(
    features: ValuFeatures, profile: VopProfile, reads_vcc: bool = False, writes_vcc: bool = False
) -> tuple[Bus, tuple[str, ...], tuple[str, ...]]:
    """Return the `bus`, `reads` and `writes` of a shape. The flags add the VCC operands that its syntax omits."""
    bus_reads = profile.bus_reads + ("vcc",) * reads_vcc
    state_reads: tuple[str, ...] = ()
    if profile.operand_types and not profile.ignores_exec:
        state_reads = get_state_reads(*[operand.number_type for operand in profile.operand_types])
    bus = get_constant_bus(features, bus_reads, 1 if profile.has_single_constant else 0)
    reads = bus_reads + state_reads + ("mode",) * profile.reads_mode
    return bus, reads, ("exec",) * profile.writes_exec + ("vcc",) * writes_vcc


def add_vcc_operands(
    features: ValuFeatures,
    profile: VopProfile,
    destination: Operand | None,
    sources: Sequence[Operand],
    shape: Shape,
    *,
    is_vcc_optional: bool,
) -> Iterator[Shape]:
    """Complete `shape` for an encoding whose lane masks are VCC: with the `vcc` operands, and then without them."""
    reads_vcc = profile.src2 is LANE_MASK
    writes_vcc = profile.has_carry_out or (profile.dst is LANE_MASK and destination is None)
    destinations = [destination] if destination else []
    operands = [*destinations, *sources]
    if writes_vcc:
        operands.insert(
            len(destinations), VccOperand(features.registers, "sdst", features.lane_mask_width, Access.WRITE)
        )
    if reads_vcc:
        operands.append(VccOperand(features.registers, "src2", features.lane_mask_width, Access.READ))
    bus, reads, writes = _get_implicit_operands(features, profile)
    yield shape._replace(operands=tuple(operands), bus=bus, reads=reads, writes=writes)
    if (reads_vcc or writes_vcc) and is_vcc_optional and not profile.requires_explicit_vcc:
        bus, reads, writes = _get_implicit_operands(features, profile, reads_vcc, writes_vcc)
        rules = () if destination else (UnmodifiedFirstConstantRule(),)
        yield shape._replace(
            operands=(*destinations, *sources), rules=rules, bus=bus, reads=reads, writes=writes, decodes=False
        )


def create_e32_based_shapes(
    features: ValuFeatures,
    profile: VopProfile,
    layout: Format,
    slots: Sequence[SourceSlot],
    shape: Shape,
    *,
    is_vcc_optional: bool,
) -> Iterator[Shape]:
    """Complete `shape` for VOP1, VOP2 or VOPC, with or without DPP. The sources that have a field use `slots`."""
    constraints = _get_source_constraints(profile)
    syntaxes = _get_true16_syntaxes(features, profile)
    for uses_halves in syntaxes[:1] if profile.e32_needs_halves and syntaxes[0] else syntaxes:
        free_slots = iter(slots)
        sources = [
            LiteralOperand("imm", operand_type.number_type)
            if operand_type.kinds is OperandKinds.LITERAL
            else _create_source(features, constraints, index, operand_type, next(free_slots), uses_halves)
            for index, operand_type in enumerate(profile.sources)
            if operand_type is not LANE_MASK
        ]
        has_destination = profile.dst is not None and "vdst" in layout.fields
        destination = create_destination(features, profile, layout.vdst, uses_halves) if has_destination else None
        yield from add_vcc_operands(features, profile, destination, sources, shape, is_vcc_optional=is_vcc_optional)


def _create_e32_shapes(features: ValuFeatures, profile: VopProfile, layout: Format) -> Iterator[Shape]:
    has_sdwa_form = _has_sdwa_form(features, profile)
    slots = [SourceSlot(layout.src0, _ALL_KINDS, folds_sign=True, has_sdwa_form=has_sdwa_form)]
    if "src1" in layout.fields:
        kinds = LANE_INDEX.kinds if profile.src1 is LANE_INDEX else OperandKinds.VGPR
        slots.append(SourceSlot(layout.src1, kinds, has_sdwa_form=has_sdwa_form))
    shape = Shape(bare=profile.is_e32_only or profile.omits_suffix or not profile.sources)
    return create_e32_based_shapes(features, profile, layout, slots, shape, is_vcc_optional=True)


def _get_op_sel_indexes(
    features: ValuFeatures, profile: VopProfile, uses_halves: bool | None, is_dpp: bool
) -> tuple[int | None, ...]:
    """Return the bit index of each element of `op_sel`: one for each source, and then one for the destination."""
    if not features.has_op_sel or not (profile.op_sel or uses_halves) or profile.src2 is LANE_MASK:
        return ()
    if isinstance(profile.op_sel, tuple):
        return profile.op_sel
    if profile.is_compare:
        return (0, 1, None) if profile.dst is LANE_MASK and not is_dpp else (0, 1)
    accumulator = (OP_SEL_DST,) if profile.reads_dst and not profile.op_sel else ()
    return (*range(len(profile.sources)), *accumulator, OP_SEL_DST)


def create_vop3_based_shapes(
    features: ValuFeatures,
    profile: VopProfile,
    layout: Format,
    source_kinds: Sequence[OperandKinds],
    dpp_modifiers: Sequence[Operand] = (),
    *,
    has_sdwa_form: bool = False,
    omits_suffix: bool = False,
) -> Iterator[Shape]:
    """Yield the shapes of `profile` in VOP3, or in VOP3 with DPP if there are `dpp_modifiers`."""
    registers, constraints, is_dpp = features.registers, _get_source_constraints(profile), bool(dpp_modifiers)
    bus, reads, writes = _get_implicit_operands(features, profile)
    fixed = get_unused_source_values(features, layout, len(profile.sources))
    if profile.dst is EXEC_MASK:
        fixed[layout.vdst] = registers.exec.code
    elif is_dpp:  # LLVM 24 fills the unused sources of no other DPP form.
        fixed = {}
    for uses_halves in _get_true16_syntaxes(features, profile):
        operands: list[Operand] = []
        if profile.dst is not None and profile.dst is not EXEC_MASK:
            operands.append(create_destination(features, profile, layout.vdst, uses_halves, _OP_SEL_BITS[OP_SEL_DST]))
        if profile.has_carry_out:
            operands.append(LaneMaskDestination(registers, "sdst", VOP3B_SDST, features.lane_mask_width, Access.WRITE))
        for index, operand_type in enumerate(profile.sources):
            slot = SourceSlot(
                layout.fields[SOURCE_NAMES[index]],
                source_kinds[index],
                _NEG_BITS[index],
                None if profile.has_carry_out else _ABS_BITS[index],
                _OP_SEL_BITS[index],
                has_sdwa_form=has_sdwa_form,
                is_dpp=is_dpp,
            )
            operands.append(_create_source(features, constraints, index, operand_type, slot, uses_halves))
        op_sel_indexes = _get_op_sel_indexes(features, profile, uses_halves, is_dpp)
        modifiers: list[Operand] = [OpSel(op_sel_indexes)] if op_sel_indexes else []
        modifiers += profile.extra_modifiers
        modifiers.sort(key=lambda modifier: bool(modifier.mask & OP_SEL.mask))  # LLVM's print order
        if profile.has_clamp:
            modifiers.append(Flag("clamp", layout.clamp))
        if profile.has_omod:
            modifiers.append(OutputModifier())
        yield Shape(
            operands,
            (*modifiers, *dpp_modifiers),
            fixed=fixed,
            rules=[EarlyClobberRule()] if profile.is_early_clobber else [],
            bus=bus,
            reads=reads,
            writes=writes,
            bare=omits_suffix,
        )


@cache
def _get_vop3_source_kinds(has_literals: bool) -> tuple[OperandKinds, ...]:
    return (_VOP3_KINDS | OperandKinds.LITERAL if has_literals else _VOP3_KINDS,) * 3


def _create_vop3_only_shapes(features: ValuFeatures, profile: VopProfile, layout: Format) -> Iterator[Shape]:
    source_kinds = _get_vop3_source_kinds(features.has_vop3_literals)
    return create_vop3_based_shapes(features, profile, layout, source_kinds, omits_suffix=True)


def _create_e64_shapes(features: ValuFeatures, profile: VopProfile, layout: Format) -> Iterable[Shape]:
    if profile.is_e32_only:
        return ()
    source_kinds, has_sdwa_form = _get_vop3_source_kinds(features.has_vop3_literals), _has_sdwa_form(features, profile)
    return create_vop3_based_shapes(
        features, profile, layout, source_kinds, has_sdwa_form=has_sdwa_form, omits_suffix=profile.omits_suffix
    )


class VopEncoding(Record):
    """One of the encodings in which the rows of a VOP1, VOP2, VOPC or VOP3 table can be written."""

    suffix: str
    create_shapes: Callable[[ValuFeatures, VopProfile, Format], Iterable[Shape]]
    is_vop3: bool = False
    """Whether it is based on VOP3 instead of the table's own format."""
    extend_format: Callable[[Format], Format] | None = None
    """Derives its format from the base format, if it adds a dword."""


E32 = VopEncoding("_e32", _create_e32_shapes)
E64 = VopEncoding("_e64", _create_e64_shapes, is_vop3=True)
VOP3_ONLY = VopEncoding("_e64", _create_vop3_only_shapes, is_vop3=True)
"""For instructions that have no 32-bit encoding."""
VOP3_AS_E32 = VOP3_ONLY._replace(suffix="_e32")
"""For instructions that moved from VOP2 to VOP3 and kept their suffix."""


def create_vop_table(
    valu: Valu,
    rows: Iterable[Row[VopProfile]],
    table_format: Format,
    encodings: Iterable[VopEncoding],
    vop3_opcode_base: int = 0,
) -> Table[VopProfile]:
    """Return a table of `rows` with `encodings` in match order. A row's VOP3 opcode is offset by `vop3_opcode_base`."""
    variants = []
    for suffix, create_shapes, is_vop3, extend_format in encodings:
        base_format, opcode_base = (valu.vop3_format, vop3_opcode_base) if is_vop3 else (table_format, 0)
        layout = extend_format(base_format) if extend_format else base_format
        variants.append(valu.create_variant(layout, create_shapes, (suffix,), opcode_base=opcode_base))
    return Table(variants, rows)
