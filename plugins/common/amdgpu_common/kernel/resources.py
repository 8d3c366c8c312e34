"""Register and LDS allocation, and occupancy."""

from collections.abc import Mapping

from amdgpu_core.plugin import Field, Record, Resources

MAX_WORKGROUP_SIZE = 1024


def round_up(count: int, granule: int) -> int:
    return count + -count % granule


def divide_up(count: int, divisor: int) -> int:
    return -(-count // divisor)


class VgprAllocation(Record):
    block_sizes: Mapping[int, int]
    """For each wave size, the number of VGPRs in one unit of the descriptor's granulated count."""
    addressable_count: int = 256
    blocks_per_granule: tuple[int, ...] = (1,)
    """The hardware's allocation granule, in blocks. A generic target lists the value of each of its processors."""
    accum_offset_field: Field | None = None
    """The descriptor field that locates the AGPRs, if they follow the VGPRs in one register file."""

    def get_allocated_counts(self, count: int, wave_size: int) -> list[int]:
        """Return `count` rounded up to each allocation granule."""
        return [round_up(count, self.block_sizes[wave_size] * blocks) for blocks in self.blocks_per_granule]

    def get_total_count(self, agpr_count: int, vgpr_count: int) -> int:
        if self.accum_offset_field and agpr_count:
            return round_up(vgpr_count, 4) + agpr_count
        return max(vgpr_count, agpr_count)


class SgprAllocation(Record):
    """VCC, the XNACK mask and the flat scratch base are stored in this order from the end of a wave's allocation."""

    max_count: int
    """The largest allocation, including the special registers."""
    addressable_count: int
    granule: int = 0
    """The hardware's allocation granule, or 0 if every wave has all SGPRs."""
    xnack_mask_offset: int = 0
    """The distance from the XNACK mask to the end of the allocation, or 0 if it is not stored there."""
    flat_scratch_offset: int = 0
    always_reserves_flat_scratch: bool = False
    always_allocates_max: bool = False

    def get_special_count(self, vcc: int, flat_scratch: int, xnack: int) -> int:
        """Return the number of SGPRs that the enabled special registers occupy."""
        flat_scratch_offset = self.flat_scratch_offset if flat_scratch or self.always_reserves_flat_scratch else 0
        return max(2 if vcc else 0, self.xnack_mask_offset if xnack else 0, flat_scratch_offset)

    def get_usable_count(self, special_count: int) -> int:
        return min(self.addressable_count, self.max_count - special_count)


class ComputeUnit(Record):
    """The block that runs all waves of a work-group: a compute unit or a work-group processor.

    In CU mode, a work-group is confined to one half of a work-group processor's SIMDs, LDS and barriers.
    """

    waves_per_simd: int
    vgprs_per_simd: int
    """Counted in wave64 registers."""
    lds_size: int
    lds_granule: int
    barrier_count: int
    """The most resident work-groups that have more than one wave."""
    max_workgroup_lds_size: int
    max_wave_scratch_size: int
    sgprs_per_simd: int = 0
    """0 if SGPRs do not limit occupancy."""
    simd_count: int = 4

    def get_wave_limits(self, resources: Resources, vgprs: VgprAllocation) -> dict[str, int]:
        """Return the limits on the waves of one SIMD that do not depend on the work-group size."""
        # A shared VGPR serves both halves of a wave64, so it occupies half of a wave64 register.
        vgpr_count = vgprs.get_allocated_counts(resources.vgprs, resources.wave_size)[0] + resources.shared_vgprs // 2
        limits = {
            "hardware": self.waves_per_simd,
            "vgprs": self.vgprs_per_simd * 64 // resources.wave_size // vgpr_count,
        }
        if self.sgprs_per_simd:
            limits["sgprs"] = self.sgprs_per_simd // resources.sgprs
        return limits

    def get_max_workgroup_size(self, resources: Resources, vgprs: VgprAllocation) -> int:
        wave_limit = min(self.get_wave_limits(resources, vgprs).values())
        if resources.splits_workgroups and wave_limit:
            return MAX_WORKGROUP_SIZE
        return min(wave_limit * (self.simd_count >> resources.cu_mode) * resources.wave_size, MAX_WORKGROUP_SIZE)

    def get_occupancy_limits(self, resources: Resources, vgprs: VgprAllocation, workgroup_size: int) -> dict[str, int]:
        """Return each limit on the waves of the fullest SIMD. `workgroup_size` is 0 if it is unknown."""
        limits = self.get_wave_limits(resources, vgprs)
        simd_count = self.simd_count >> resources.cu_mode
        assumed_size = workgroup_size or self.get_max_workgroup_size(resources, vgprs) or 1
        waves_per_workgroup = divide_up(assumed_size, resources.wave_size)
        workgroup_count = min(limits.values()) * simd_count // waves_per_workgroup
        if resources.lds_size:
            lds_workgroup_count = (self.lds_size >> resources.cu_mode) // round_up(resources.lds_size, self.lds_granule)
            limits["lds"] = divide_up(lds_workgroup_count * waves_per_workgroup, simd_count)
        if workgroup_size and not resources.splits_workgroups:
            if waves_per_workgroup > 1:
                workgroup_count = min(workgroup_count, self.barrier_count >> resources.cu_mode)
            limits["workgroup"] = divide_up(workgroup_count * waves_per_workgroup, simd_count)
        return limits
