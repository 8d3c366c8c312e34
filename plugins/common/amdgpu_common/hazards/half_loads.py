"""A `d16` load writes one half of a register, so another memory instruction may use the other half meanwhile."""

from amdgpu_common.profiles.ds import DsProfile
from amdgpu_common.profiles.vmem import VmemProfile
from amdgpu_core.plugin import Instruction, Kind, Queue

from .kinds import DS, VMEM, match_signature

_HALF_LOAD = match_signature(VmemProfile, lambda signature: signature.is_partial_write) | match_signature(
    DsProfile, lambda signature: signature.is_partial_write
)
_HIGH_HALF = Kind(lambda instruction: "_d16_hi" in instruction.form.mnemonic)
_HALF_STORE = (VMEM | DS) & Kind(
    lambda instruction: "_store_b8" in instruction.form.mnemonic or "_store_b16" in instruction.form.mnemonic
)
_HIGH_HALF_STORE = Kind(lambda instruction: "_store_d16_hi_b" in instruction.form.mnemonic)


def _has_conflict(producer: Instruction, consumer: Instruction) -> bool:
    """The VALU, and loads that complete in another queue, are not safe with either half."""
    if not _HALF_LOAD.holds(producer) or bool(_HIGH_HALF.holds(producer)) == bool(_HIGH_HALF.holds(consumer)):
        return True
    is_load = _HALF_LOAD.holds(consumer) and bool(DS.holds(consumer)) == bool(DS.holds(producer))
    is_store = _HALF_STORE.holds(consumer) or _HIGH_HALF_STORE.holds(consumer)
    addresses = consumer.registers("addr") | consumer.registers("vaddr")
    return not (is_load or is_store) or bool(producer.writes & addresses)


def split_half_loads(queue: Queue) -> tuple[Queue, Queue]:
    """Move the loads of high halves to a second queue, where they do not supersede those of the low halves."""
    members, queue = queue.holds.kind, queue._replace(only_if=_has_conflict)
    high_loads = members & _HALF_LOAD & _HIGH_HALF
    others = members & ~high_loads
    return (
        queue._replace(holds=queue.holds._replace(kind=others), advanced_by=queue.advanced_by | high_loads),
        queue._replace(
            holds=queue.holds._replace(kind=high_loads),
            advanced_by=queue.advanced_by | others,
            only_with=high_loads,
            inherited=False,
        ),
    )
