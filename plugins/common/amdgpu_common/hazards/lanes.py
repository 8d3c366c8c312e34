"""Describes EXEC and the partial writes of vector registers to liveness."""

from collections.abc import Callable, Mapping
from functools import partial

from amdgpu_common.profiles.valu import VopProfile
from amdgpu_core.plugin import Form, Kind, LaneRules, MaskOperation, Target

from .kinds import DPP, MATRIX_PREFIXES, VECTOR_FILES, match_prefix, match_value

_ALL_ROWS = _ALL_BANKS = 0xF
_SDWA_DWORD, _SDWA_PRESERVE = 6, 2
_FUNCTIONS: Mapping[str, Callable[[bool, bool], bool]] = {
    "mov": lambda left, _: left,
    "not": lambda left, _: not left,
    "and": lambda left, right: left and right,
    "or": lambda left, right: left or right,
    "xor": lambda left, right: left != right,
    "nand": lambda left, right: not (left and right),
    "nor": lambda left, right: not (left or right),
    "xnor": lambda left, right: left == right,
    **dict.fromkeys(("andn1", "and_not0"), lambda left, right: not left and right),
    **dict.fromkeys(("andn2", "and_not1"), lambda left, right: left and not right),
    **dict.fromkeys(("orn1", "or_not0"), lambda left, right: not left or right),
    **dict.fromkeys(("orn2", "or_not1"), lambda left, right: left or not right),
}


def _get_mask_operation(form: Form) -> MaskOperation | None:
    if not form.mnemonic.startswith("s_") or not form.mnemonic.endswith(("_b32", "_b64")):
        return None
    name = form.mnemonic[len("s_") : -len("_b32")]
    function = _FUNCTIONS.get(name.removesuffix("_saveexec").removesuffix("_wrexec"))
    if function is None:
        return None
    if name.endswith("_saveexec"):
        return lambda source, _, mask: (mask, function(source, mask))
    if name.endswith("_wrexec"):
        return lambda source, _, mask: (function(source, mask), function(source, mask))
    return lambda left, right, mask: (function(left, right), mask)


def _has_half_result(form: Form) -> bool:
    return isinstance(profile := form.signature, VopProfile) and bool(
        profile.dst and profile.dst.number_type.bits == 16
    )


def _get_merge_test(target: Target, form: Form) -> Kind | None:
    tests = []
    if form.operand("row_mask"):  # Without bound_ctrl, a lane that has no source keeps its value.
        tests.append(
            ~(match_value("row_mask", _ALL_ROWS) & match_value("bank_mask", _ALL_BANKS) & match_value("bound_ctrl", 1))
        )
    if form.operand("dst_unused"):
        tests.append(match_value("dst_unused", _SDWA_PRESERVE) & ~match_value("dst_sel", _SDWA_DWORD))
    elif _has_half_result(form) and (form.operand("op_sel") or 32 in target.wave_sizes):
        # The other half is preserved with op_sel, and always on RDNA, whose targets have wave32.
        tests.append(Kind(lambda instruction: instruction.registers("vdst").bit_count() > 1))
    return Kind(lambda instruction: any(test.holds(instruction) for test in tests)) if tests else None


def build_lane_rules(target: Target) -> LaneRules:
    cross_lane_prefixes = ("v_readlane", "v_writelane", "v_permlane", "ds_swizzle", "ds_permute", "ds_bpermute")
    return LaneRules(
        VECTOR_FILES,
        "exec",
        _get_mask_operation,
        only_disables=match_prefix("v_cmpx_", "v_cmpsx_"),
        reads_inactive=DPP | match_prefix(*cross_lane_prefixes, *MATRIX_PREFIXES),
        get_merge_test=partial(_get_merge_test, target),
    )
