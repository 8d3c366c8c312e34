"""The classes of an instruction mix."""

from . import kinds
from .kinds import match_prefix

CATEGORIES = frozendict(
    matrix=match_prefix(*kinds.MATRIX_PREFIXES),
    valu=kinds.VALU,
    vmem=kinds.VMEM | match_prefix("tensor_"),
    lds=kinds.DS | kinds.PARAMETER_LOAD,
    smem=kinds.SMEM,
    export=kinds.EXPORT,
    wait=match_prefix("s_wait", "s_nop", "s_delay_alu", "s_barrier", "s_sleep"),
    branch=kinds.BRANCH | kinds.CALL | kinds.INDIRECT_JUMP | match_prefix("s_endpgm"),
    salu=kinds.SALU,
)
