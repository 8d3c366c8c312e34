"""The wait states that gfx6 to gfx9 have in common."""

from amdgpu_core.plugin import Hazard, Kind, in_format, named

from .conditions import is_same_hwreg, is_valu_result
from .kinds import (
    DIV_FMAS,
    DS,
    EXPORT,
    GETREG,
    HWREG_OFFSET,
    HWREG_SIZE_MINUS_ONE,
    SALU,
    SCALAR_FILES,
    SELECTS_LANE,
    SETREG,
    VALU,
    VCCZ_BRANCH,
    VMEM,
    match_hwreg,
)

_HW_REG_MODE, _MODE_VSKIP_BIT = 1, 28
_SETREG_VSKIP = (
    SETREG
    & match_hwreg(_HW_REG_MODE)
    & Kind(
        lambda instruction: (
            0 <= _MODE_VSKIP_BIT - instruction.field(HWREG_OFFSET) <= instruction.field(HWREG_SIZE_MINUS_ONE)
        )
    )
)
_WRITES_HALF_OF_VCC = SALU.writing("vcc") & Kind(lambda instruction: not instruction.form.mnemonic.endswith("64"))
_WRITES_ALL_OF_VCC = (SALU | VALU).writing("vcc") & ~_WRITES_HALF_OF_VCC

VALU_SCALAR_WRITE = VALU.writes(*SCALAR_FILES)
VMEM_SCALAR_READ = VMEM.reads(*SCALAR_FILES, except_implicit=["exec"])
VCCZ_REFRESH = "s_mov_b64 vcc, vcc"


GCN_HAZARDS = (
    Hazard(
        "sgpr-then-lane",
        VALU_SCALAR_WRITE,
        SELECTS_LANE.reads(*SCALAR_FILES, operands=["src1"]),
        4,
        only_if=is_valu_result,
    ),
    Hazard("vcc-then-div-fmas", VALU.writes("vcc"), DIV_FMAS, 4),
    Hazard("setreg", SETREG, GETREG, 2, only_if=is_same_hwreg),
    Hazard("vskip", named("s_setvskip"), GETREG & match_hwreg(_HW_REG_MODE), 2),
    # Most writes of all of MODE leave VSKIP as it is, and compilers do not pad them.
    Hazard("vskip", _SETREG_VSKIP, VALU | VMEM | DS | EXPORT, 2, requires="if VSKIP changes", is_error=False),
    Hazard("mask-then-zero-flag", VALU.writes("vcc"), VALU.reading("src_vccz"), 5),
    Hazard("mask-then-zero-flag", VALU.writes("exec"), VALU.reading("src_execz"), 5),
    Hazard(
        "stale-vccz", _WRITES_HALF_OF_VCC, VCCZ_BRANCH, until=_WRITES_ALL_OF_VCC, remedy=VCCZ_REFRESH, is_error=False
    ),
)

VCC_ALIAS_HAZARD = Hazard(
    "vcc-alias",
    in_format("VOP2", "VOPC", "VOP2_DPP", "VOPC_DPP").writes("vcc"),
    VALU.reads("vcc", operands=["src0", "src1"]),
    1,
    is_error=False,
)
"""The dependency check does not match the VCC that an encoding implies with the same register in a source field."""
