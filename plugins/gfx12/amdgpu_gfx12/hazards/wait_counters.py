"""The wait counters of gfx12. Each class of operation has its own counter and wait instruction."""

from collections.abc import Mapping

from amdgpu_common.encodings.vinterp import VINTERP_FORMAT
from amdgpu_common.hazards.counters import build_counter
from amdgpu_common.hazards.kinds import FLAT, LDS, LOAD, RAY, RETURNS_DATA, SAMPLE, SMEM, STORE, VMEM, match_signature
from amdgpu_common.operands.immediates import SIMM16
from amdgpu_common.profiles.vmem import VmemProfile
from amdgpu_core.plugin import Counter, Field, Kind, bits, in_format, named

WAIT_ALU = "s_wait_alu"

_ASYNC = match_signature(VmemProfile, lambda signature: signature.lds == "always")
ASYNC_LOAD, ASYNC_STORE = _ASYNC & LOAD, _ASYNC & STORE
"""These copy between global memory and LDS."""
TENSOR_LOAD, TENSOR_STORE = named("tensor_load_to_lds"), named("tensor_store_from_lds")
PLAIN_LOAD = (RETURNS_DATA & ~SAMPLE & ~RAY) | named("global_inv")


def _build_counter(
    name: str, max_count: int, members: Kind | None = None, extra_fields: Mapping[Kind, Field] = frozendict()
) -> Counter:
    """The legacy `s_waitcnt` waits for every counter to reach 0."""
    fields = {named(f"s_wait_{name}"): SIMM16, named("s_waitcnt"): Field(), **extra_fields}
    return build_counter(name, max_count, f"s_wait_{name}", "{}", fields)._replace(counts=members)


LOADCNT = _build_counter("loadcnt", 63, PLAIN_LOAD, {named("s_wait_loadcnt_dscnt"): bits(13, 8)})
STORECNT = _build_counter(
    "storecnt", 63, STORE & ~RETURNS_DATA & ~_ASYNC, {named("s_wait_storecnt_dscnt"): bits(13, 8)}
)
DSCNT = _build_counter("dscnt", 63, LDS | FLAT, {named("s_wait_loadcnt_dscnt", "s_wait_storecnt_dscnt"): bits(5, 0)})
KMCNT = _build_counter("kmcnt", 31)
EXPCNT = _build_counter("expcnt", 7, None, {in_format("VINTERP"): VINTERP_FORMAT.wait_exp})
SAMPLECNT = _build_counter("samplecnt", 63, SAMPLE)
BVHCNT = _build_counter("bvhcnt", 7, RAY)
XCNT = _build_counter("xcnt", 63, VMEM | SMEM)
ASYNCCNT = _build_counter("asynccnt", 63, _ASYNC)
TENSORCNT = _build_counter("tensorcnt", 63)
