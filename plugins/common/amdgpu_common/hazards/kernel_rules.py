"""Describes instructions to the checks of a kernel as a whole."""

from amdgpu_common.profiles.smem import POINTER_WIDTH, SmemProfile
from amdgpu_core.plugin import Access, Dependence, Instruction, KernelRules, Kind, Named, in_format

from .kinds import DS, IMAGE, LDS, LOAD_TO_LDS, MATRIX_PREFIXES, SMEM, match_prefix, match_signature

_SMRD_SIZE = 4
"""The size of the scalar load encoding whose constant offset counts dwords."""
_ADDRESS_OPERANDS = ("sbase", "srsrc", "saddr", "soffset", "vaddr", "addr")
_ACCUMULATE_PREFIXES = (
    *MATRIX_PREFIXES,
    *("v_fma_f32", "v_fma_f64", "v_fmac_f32", "v_fmac_f64", "v_mac_f32", "v_add_f32", "v_add_f64", "v_dot"),
    *("v_add_u32", "v_add_nc_u32", "s_add_", "s_addk_", "s_sub_"),
)
_MERGE_PREFIXES = (
    *("s_and_b", "s_andn2_b", "s_and_not1_b", "s_or_b", "s_orn2_b", "s_or_not1_b", "s_xor_b", "s_cselect_", "s_pack_"),
    *("v_cndmask_", "v_perm_b32", "v_bfi_", "v_alignbit_", "v_alignbyte_", "v_pack_", "v_cvt_pk", "v_writelane_"),
)
"""Compilers combine a value with an undefined one in these, and use only the defined bits or lanes."""
_CROSS_LANE_NAMES = ("permute", "swizzle")


def _get_dependence(instruction: Instruction, name: str) -> Dependence:
    mnemonic, operand = instruction.form.mnemonic, instruction.form.operand(name)
    if name == "m0" and operand is None:  # Other instructions read M0 only in some modes.
        return Dependence.EVERY_PART if (DS | LOAD_TO_LDS).holds(instruction) else Dependence.NONE
    if mnemonic == "s_mov_b32" and instruction.uses(Access.READ, ["m0"]):  # saved around a use
        return Dependence.NONE
    if mnemonic.startswith(MATRIX_PREFIXES):
        return Dependence.EVERY_PART
    if name in _ADDRESS_OPERANDS and not IMAGE.holds(instruction):
        return Dependence.ADDRESS
    is_updated = operand is not None and operand.access is Access.UPDATE
    if mnemonic.startswith(_MERGE_PREFIXES) or (is_updated and not mnemonic.startswith(_ACCUMULATE_PREFIXES)):
        return Dependence.NONE
    return Dependence.ANY_PART


def _get_load_extent(instruction: Instruction) -> tuple[int, int] | None:
    form, argument = instruction.form, instruction.argument("offset")
    offset = argument.value if isinstance(argument, Named) else argument
    if not isinstance(offset, int) or form.operand("soffset"):
        return None
    size = 1 if form.mnemonic.endswith(("_i8", "_u8")) else 2 if form.mnemonic.endswith(("_i16", "_u16")) else 0
    return offset * (4 if form.format.size == _SMRD_SIZE else 1), size or 4 * form.signature.data_width


_IS_CROSS_LANE = Kind(lambda instruction: any(name in instruction.form.mnemonic for name in _CROSS_LANE_NAMES))

KERNEL_RULES = KernelRules(
    _get_dependence,
    accumulates=match_prefix(*_ACCUMULATE_PREFIXES),
    accesses_lds=(LDS & ~_IS_CROSS_LANE) | LOAD_TO_LDS,
    accesses_scratch=in_format("SCRATCH", "VSCRATCH"),
    argument_loads=SMEM
    & match_prefix("s_load_")
    & match_signature(SmemProfile, lambda signature: signature.base_width == POINTER_WIDTH),
    load_base_operand="sbase",
    get_load_extent=_get_load_extent,
    end_instruction="s_endpgm",
    end_padding=".fill 96, 4, 0xbf9f0000",
)
