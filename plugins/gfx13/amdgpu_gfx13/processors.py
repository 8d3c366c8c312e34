"""The processors of gfx13."""

from amdgpu_common.processors import REAL_TRUE16, create_dual_wave_target
from amdgpu_core.plugin import LLVM24

FAMILY = "gfx13"

TARGETS = (
    create_dual_wave_target("gfx1310", FAMILY, 0x50, [LLVM24], [REAL_TRUE16]),
    create_dual_wave_target("gfx13-generic", FAMILY, 0x63, [LLVM24], [REAL_TRUE16], generic_of="gfx1310")._replace(
        covers=("gfx1310",)
    ),
)
