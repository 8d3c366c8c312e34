"""The accesses to LDS on gfx12. On gfx125x, transfers have counters of their own."""

from collections.abc import Iterator

from amdgpu_common.hazards.counters import build_lds_and_flat_queues
from amdgpu_common.hazards.half_loads import split_half_loads
from amdgpu_common.hazards.lds import LDS_READ, LDS_WRITE, build_lds
from amdgpu_core.plugin import Declaration, MemoryHazard, Queue, Target, named

from ..processors import GFX1250
from .wait_counters import ASYNC_LOAD, ASYNC_STORE, ASYNCCNT, DSCNT, TENSOR_LOAD, TENSOR_STORE, TENSORCNT

_READ, _WRITE = LDS_READ | ASYNC_STORE | TENSOR_STORE, LDS_WRITE | ASYNC_LOAD | TENSOR_LOAD
_ASYNC_ARRIVE = named("ds_atomic_async_barrier_arrive_b64")

# The transfers hold no registers. Asynchronous loads and stores complete out of order with each other.
_LOAD_QUEUE = Queue(ASYNCCNT, ASYNC_LOAD.writes(), advanced_by=_ASYNC_ARRIVE)
_STORE_QUEUE = Queue(ASYNCCNT, ASYNC_STORE.writes())
_TENSOR_QUEUE = Queue(TENSORCNT, (TENSOR_LOAD | TENSOR_STORE).writes())
_TRANSFER_HAZARDS = (
    MemoryHazard(_LOAD_QUEUE, ASYNC_LOAD, _READ),
    MemoryHazard(_STORE_QUEUE, ASYNC_STORE, _WRITE),
    MemoryHazard(_TENSOR_QUEUE, TENSOR_LOAD, _READ),
    MemoryHazard(_TENSOR_QUEUE, TENSOR_STORE, _WRITE),
)


def build_lds_declarations(target: Target) -> Iterator[Declaration]:
    lds_queue, flat_queue = build_lds_and_flat_queues(DSCNT)
    lds_queue, high_half_queue = split_half_loads(lds_queue)
    yield from (lds_queue, high_half_queue, flat_queue)
    if target.has(GFX1250):
        yield from (_LOAD_QUEUE, _STORE_QUEUE, _TENSOR_QUEUE)
        yield build_lds(target, lds_queue, reads=_READ, writes=_WRITE, hazards=_TRANSFER_HAZARDS)
    else:
        yield build_lds(target, lds_queue)
