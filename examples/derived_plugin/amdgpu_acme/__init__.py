"""The plugin for acme1, an imaginary derivative of gfx1100."""

from amdgpu_core.plugin import Derived, hookimpl
lazy from amdgpu_common.kernel.directives import RSRC3, define_directive
lazy from amdgpu_common.operands.added_names import add_operand_names

lazy from .hazards import HAZARDS
lazy from .instructions import INSTRUCTIONS


@hookimpl
def amdgpu_targets():
    return [Derived("acme1", extends="gfx1100", machine=0xE8, version=(11, 9, 0))]


@hookimpl
def amdgpu_instructions(target):
    if target.is_a("acme1"):
        return INSTRUCTIONS


@hookimpl
def amdgpu_operands(target):
    if target.is_a("acme1"):
        return add_operand_names(hwreg={"HW_REG_POWER_STATE": 40}, sendmsg={"MSG_THROTTLE": 12})


@hookimpl
def amdgpu_kernel_descriptor(target):
    if target.is_a("acme1"):
        return lambda inherited: inherited.derive(
            define_directive("inst_pref_size", RSRC3(11, 4)),
            define_directive("low_power", RSRC3(12)),
        )


@hookimpl
def amdgpu_hazards(target):
    if target.is_a("acme1"):
        return HAZARDS
