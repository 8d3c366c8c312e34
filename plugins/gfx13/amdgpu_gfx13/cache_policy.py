"""The temporal hints and scopes of memory instructions."""

from amdgpu_common.operands.cache_policy import MemoryOperation
from amdgpu_common.operands.temporal_hint import BypassScopeRule, TemporalHintPolicy
from amdgpu_core.plugin import bits

SMEM_POLICY_FIELDS = {"th": bits(24, 23), "scope": bits(22, 21)}
VMEM_POLICY_FIELDS = {"th": bits(54, 52), "scope": bits(51, 50)}

_SCOPES = ("SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS")
_REGULAR = dict.fromkeys(("TH_DEFAULT", "TH_LOAD_RT", "TH_STORE_RT", "TH_ATOMIC_RT"), 0)
_SCALAR_LOADS = {**_REGULAR, "TH_LOAD_NT": 1, "TH_LOAD_HT": 2, "TH_LOAD_LU": 3, "TH_LOAD_BYPASS": 3}
_HINTS = {
    MemoryOperation.SCALAR_LOAD: _SCALAR_LOADS,
    MemoryOperation.LOAD: {**_SCALAR_LOADS, "TH_LOAD_NT_RT": 4, "TH_LOAD_RT_NT": 5, "TH_LOAD_NT_HT": 6},
    MemoryOperation.STORE: {
        **_REGULAR,
        "TH_STORE_NT": 1,
        "TH_STORE_HT": 2,
        "TH_STORE_WB": 3,
        "TH_STORE_BYPASS": 3,
        "TH_STORE_NT_RT": 4,
        "TH_STORE_RT_NT": 5,
        "TH_STORE_NT_HT": 6,
        "TH_STORE_NT_WB": 7,
    },
    MemoryOperation.ATOMIC: {**_REGULAR, "TH_ATOMIC_NT": 2, "TH_ATOMIC_CASCADE_RT": 4, "TH_ATOMIC_CASCADE_NT": 6},
    MemoryOperation.RETURNING_ATOMIC: {"TH_ATOMIC_RETURN": 1, "TH_ATOMIC_RT_RETURN": 1, "TH_ATOMIC_NT_RETURN": 3},
}

CACHE_POLICY = TemporalHintPolicy(_HINTS, _SCOPES, "nv")
RULES = (BypassScopeRule(**SMEM_POLICY_FIELDS), BypassScopeRule(**VMEM_POLICY_FIELDS))
