"""Finds the register counts that would raise a kernel's occupancy."""

from bisect import bisect_left
from typing import Any

from amdgpu_core.inspection.results import OccupancyStep
from amdgpu_core.isa.descriptors import DescriptorLayout, Resources

_MINIMUM_COUNTS = frozendict(vgprs=1, sgprs=1)


def find_occupancy_step(layout: DescriptorLayout, resources: Resources, workgroup_size: int) -> OccupancyStep | None:
    def get_occupancy(**counts: Any) -> int:
        return min(layout.occupancy(resources._replace(**counts), workgroup_size).values(), default=0)

    def find_limit(name: str) -> int:
        counts = range(1, getattr(resources, name) + 1)
        return bisect_left(
            counts, True, key=lambda count: get_occupancy(**_MINIMUM_COUNTS | {name: count}) <= current_occupancy
        )

    current_occupancy = get_occupancy()
    if get_occupancy(**_MINIMUM_COUNTS) <= current_occupancy:
        return None
    limits = {name: limit for name in _MINIMUM_COUNTS if (limit := find_limit(name)) < getattr(resources, name)}
    excess = {name: getattr(resources, name) - limit for name, limit in limits.items()}
    return {"occupancy": get_occupancy(**limits), "limits": limits, "excess": excess}
