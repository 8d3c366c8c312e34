"""Compares a kernel's descriptor with the registers that its code uses and the limits of the processor."""

from collections.abc import Iterator, Mapping

from amdgpu_core.plugin import KernelFault, Record, Resources, Target

from .resources import ComputeUnit, SgprAllocation, VgprAllocation, round_up


class ProcessorLimits(Record):
    target: Target
    vgprs: VgprAllocation
    sgprs: SgprAllocation
    compute_unit: ComputeUnit
    max_user_sgpr_count: int


class SettingNames(Record):
    """The names that one descriptor format gives to the checked settings."""

    wave_size: str
    lds_size: str
    scratch_size: str
    user_sgpr_count: str
    vgpr_count: str
    sgpr_count: str
    accum_offset: str = ""


class DeclaredRegisters(Record):
    """The register counts in the source, before they are rounded up to blocks."""

    vgpr_count: int
    sgpr_count: int
    reserves_vcc: bool
    uses_xnack_mask: bool
    uses_flat_scratch: bool


def check_kernel(
    limits: ProcessorLimits,
    names: SettingNames,
    resources: Resources,
    declared: DeclaredRegisters,
    used_counts: Mapping[str, int],
) -> Iterator[KernelFault]:
    target, unit = limits.target, limits.compute_unit
    if resources.wave_size not in target.wave_sizes:
        message = f"{names.wave_size} selects wave{resources.wave_size}, which {target.name} lacks"
        yield KernelFault("wave", True, message, names.wave_size)
    max_lds_size = min(unit.max_workgroup_lds_size, unit.lds_size >> resources.cu_mode)
    for code, name, value, limit in (
        ("lds", names.lds_size, resources.lds_size, max_lds_size),
        ("scratch", names.scratch_size, resources.scratch_size, unit.max_wave_scratch_size // resources.wave_size),
        ("registers", names.user_sgpr_count, resources.user_sgprs, limits.max_user_sgpr_count),
        ("registers", names.vgpr_count, declared.vgpr_count, limits.vgprs.addressable_count),
    ):
        if value > limit:
            yield KernelFault(code, True, f"{name} is {value}, but {target.name} allows at most {limit}", name)
    safe_vgpr_count = min(resources.accum_offset or resources.vgprs, resources.vgprs)
    if used_counts.get("vgpr", 0) > safe_vgpr_count or used_counts.get("agpr"):
        yield from _check_vector_registers(limits, names, resources, declared.vgpr_count, used_counts)
    if limits.sgprs.granule and "sgpr" in used_counts:
        yield from _check_scalar_registers(limits.sgprs, names.sgpr_count, resources.sgprs, declared, used_counts)


def _check_vector_registers(
    limits: ProcessorLimits,
    names: SettingNames,
    resources: Resources,
    declared_count: int,
    used_counts: Mapping[str, int],
) -> Iterator[KernelFault]:
    """A register above `declared_count` is harmless if the allocation granule provides it."""
    vgpr_count, agpr_count = used_counts.get("vgpr", 0), used_counts.get("agpr", 0)
    accum_offset = resources.accum_offset
    allocated_counts = limits.vgprs.get_allocated_counts(resources.vgprs, resources.wave_size)
    for file, used_count, required_count in (
        ("vgpr", vgpr_count, vgpr_count - resources.shared_vgprs),
        ("agpr", agpr_count, agpr_count and accum_offset + agpr_count),
    ):
        if required_count > min(allocated_counts):
            register = f"{file[0]}{used_count - 1}"
            register += f", which follows {accum_offset} VGPRs," if file == "agpr" and accum_offset else ""
            is_error = required_count > max(allocated_counts)
            scope = "" if is_error else f" on every processor of {limits.target.name}"
            message = f"{register} is not allocated{scope}: {names.vgpr_count} is {declared_count}"
            yield KernelFault(
                "registers", is_error, message, file, f"make {names.vgpr_count} at least {required_count}"
            )
    # Published kernels access the AGPR part through VGPR names, which is harmless if they are known to have no AGPRs.
    if used_counts.get("agpr") != 0 and 0 < accum_offset < vgpr_count <= min(allocated_counts):
        aliases = f"v{vgpr_count - 1} is the same register as a{vgpr_count - 1 - accum_offset}"
        hint = f"make {names.accum_offset} at least {round_up(vgpr_count, 4)}"
        yield KernelFault("registers", False, f"{aliases}: {names.accum_offset} is {accum_offset}", "vgpr", hint)


def _check_scalar_registers(
    sgprs: SgprAllocation,
    setting_name: str,
    allocated_count: int,
    declared: DeclaredRegisters,
    used_counts: Mapping[str, int],
) -> Iterator[KernelFault]:
    used_count = used_counts["sgpr"]
    spare_count = allocated_count - used_count
    required_count = used_count
    if spare_count < 0:
        is_error, description = True, "is not allocated"
    elif spare_count < 2 and ("vcc" in used_counts or declared.reserves_vcc):
        is_error, description = True, "overlaps VCC, which is at the end of the allocated SGPRs"
    elif declared.uses_xnack_mask and spare_count < sgprs.xnack_mask_offset:
        is_error, description = False, "overlaps the XNACK mask, which is at the end of the allocated SGPRs"
    elif declared.uses_flat_scratch and spare_count < sgprs.flat_scratch_offset:
        is_error, description = False, "overlaps the flat scratch base, which is at the end of the allocated SGPRs"
    else:
        return
    if not declared.reserves_vcc:  # The declared count must then cover the special registers too.
        required_count += sgprs.get_special_count("vcc" in used_counts, declared.uses_flat_scratch, False)
    message = f"s{used_count - 1} {description}: {setting_name} is {declared.sgpr_count}"
    hint = f"make {setting_name} at least {max(min(required_count, sgprs.addressable_count), used_count)}"
    yield KernelFault("registers", is_error, message, "sgpr", hint)
