"""The instructions and modes that add an index to register operands."""

from amdgpu_core.plugin import NOTHING, UNKNOWN_MODE, Form, Indirection, Instruction, Kind, bits, named

from .kinds import HWREG_ID, LDS, SALU, SETREG, VALU, VMEM

_SOURCE, _DESTINATION = ("src0",), ("vdst", "sdst")
_RELATIVE_OPERANDS = {
    **dict.fromkeys(("s_movrels_b32", "s_movrels_b64", "v_movrels_b32"), _SOURCE),
    **dict.fromkeys(("s_movreld_b32", "s_movreld_b64", "v_movreld_b32"), _DESTINATION),
    **dict.fromkeys(
        ("s_movrelsd_2_b32", "v_movrelsd_b32", "v_movrelsd_2_b32", "v_swaprel_b32"), _SOURCE + _DESTINATION
    ),
}

RELATIVE_MOVES = Indirection(
    NOTHING,
    NOTHING,
    named(*_RELATIVE_OPERANDS).touches("sgpr", "vgpr"),
    get_offset=lambda _, form, name: None if name in _RELATIVE_OPERANDS[form.mnemonic] else 0,
    is_permanent=True,
)

_OPERAND_SLOTS = {
    name: slot
    for slot, names in enumerate(
        [
            ("src0", "addr", "vaddr", "vaddr0"),
            ("src1", "vsrc1", "data0", "vdata", "vaddr1"),
            ("src2", "vsrc2", "data1", "vaddr2"),
            ("vdst",),
        ]
    )
    for name in names
}
"""Both modes have one field for each slot, in this order."""
_SRC2_SLOT, _DESTINATION_SLOT = 2, 3


# GPR index mode: a mode has the enable bit of each slot, and the index above them.

_ENABLES_GPR_INDEX = named("s_set_gpr_idx_on")
_INDEX_SHIFT, _UNKNOWN_INDEX = 4, 256


def _get_gpr_index_mode(instruction: Instruction) -> int:
    index = instruction.argument("src0")
    known_index = index % _UNKNOWN_INDEX if isinstance(index, int) else _UNKNOWN_INDEX
    return instruction.field(bits(11, 8)) | known_index << _INDEX_SHIFT


def _get_gpr_index_offset(mode: int, form: Form, name: str) -> int | None:
    if name not in _OPERAND_SLOTS or not mode >> _OPERAND_SLOTS[name] & 1:
        return 0
    return None if mode == UNKNOWN_MODE or mode >> _INDEX_SHIFT == _UNKNOWN_INDEX else mode >> _INDEX_SHIFT


GPR_INDEX_MODE = Indirection(
    _ENABLES_GPR_INDEX,
    named("s_set_gpr_idx_off"),
    VALU.touches("vgpr", "agpr"),
    _get_gpr_index_mode,
    _get_gpr_index_offset,
    modifies=SALU.writing("m0"),
)


# VGPR high bits: a mode has bits 9 and 8 of the register index for each slot.

_SETS_VGPR_MSB = named("s_set_vgpr_msb")
_HW_REG_MODE, _MSB_START, _MSB_END = 1, 12, 20
_HWREG_OFFSET, _HWREG_SIZE = bits(10, 6), bits(15, 11)
_BANK_SIZE = 256


def _get_hwreg_range(instruction: Instruction) -> range:
    start = instruction.field(_HWREG_OFFSET)
    return range(start, start + instruction.field(_HWREG_SIZE) + 1)


def _writes_msb_field(instruction: Instruction) -> bool:
    written = _get_hwreg_range(instruction)
    return instruction.field(HWREG_ID) == _HW_REG_MODE and written.start < _MSB_END and written.stop > _MSB_START


def _get_msb_mode(instruction: Instruction) -> int:
    if _SETS_VGPR_MSB.holds(instruction):
        return instruction.field(bits(7, 0))
    written, value = _get_hwreg_range(instruction), instruction.argument("imm")
    if not isinstance(value, int) or written.start > _MSB_START or written.stop < _MSB_END:
        return UNKNOWN_MODE
    field = value >> _MSB_START - written.start & 0xFF
    return field >> 2 | (field & 3) << 6  # MODE has the destination's bits first.


def _get_msb_offset(mode: int, form: Form, name: str) -> int | None:
    if name.startswith("scale_") or form.mnemonic.startswith("v_wmma_ld_scale"):
        return 0
    if mode == UNKNOWN_MODE:
        return None
    component = name[-1] if name[-1] in "XY" else ""
    slot = _OPERAND_SLOTS.get(name.removesuffix(component))
    if name == "vdata" and form.format.name == "VBUFFER":
        slot = _DESTINATION_SLOT
    elif component and slot == 1 and "fmamk" in form.mnemonic.split("::")[component == "Y"]:
        slot = _SRC2_SLOT
    return 0 if slot is None else _BANK_SIZE * (mode >> 2 * slot & 3)


VGPR_MSB_MODE = Indirection(
    _SETS_VGPR_MSB | (SETREG & Kind(_writes_msb_field)),
    NOTHING,
    (VALU | VMEM | LDS).touches("vgpr"),
    _get_msb_mode,
    _get_msb_offset,
)
