"""On RDNA, a `v_permlane` must not be the next VALU instruction after a `v_cmpx`."""

from amdgpu_core.plugin import Hazard, named

from .kinds import PERMLANE, VALU

CMPX_THEN_PERMLANE = Hazard("cmpx-then-permlane", VALU.writes("exec"), PERMLANE, until=VALU, remedy="v_mov_b32 v0, v0")
CMPX_THEN_NOP_AND_PERMLANE = CMPX_THEN_PERMLANE._replace(until=VALU & ~named("v_nop"), is_error=False)
"""The manuals accept any VALU instruction in between, but LLVM does not accept `v_nop`."""
