"""The restrictions on `clamp` in VOP3."""

from amdgpu_core.plugin import Form, Lossy, Shape
lazy from amdgpu_common.operands.modifiers import ClearedFlag
lazy from amdgpu_common.profiles.valu import VopProfile


def restrict_clamp(form: Form) -> Shape | None:
    """Reject `clamp` for an integer result, and where VOP3B uses its bit for the second destination."""
    profile = form.signature
    if form.format.name != "VOP3" or not isinstance(profile, VopProfile) or not profile.has_clamp:
        return None
    if not profile.has_float_result:
        clamp = ClearedFlag("clamp", "this target can clamp only floating-point results")
    elif profile.has_carry_out:
        clamp = ClearedFlag("clamp", "on this target the second destination uses the bit of clamp", error_type=Lossy)
    else:
        return None
    modifiers = [clamp if modifier.name == "clamp" else modifier for modifier in form.shape.modifiers]
    return form.shape._replace(modifiers=modifiers)
