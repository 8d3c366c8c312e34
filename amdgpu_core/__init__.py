"""An assembler, disassembler and checker for AMD GPUs."""

lazy from amdgpu_core.api import assemble, check, disassemble, fix, link
lazy from amdgpu_core.checker.findings import Finding
lazy from amdgpu_core.container_api import (
    ArgumentInfo,
    ExtractedCodeObject,
    InterfaceWarning,
    KernelInfo,
    bundle,
    extract,
    info,
    replace,
)
lazy from amdgpu_core.diagnostics import AssemblyError, Diagnostic
lazy from amdgpu_core.inspection.comparison import Difference
lazy from amdgpu_core.inspection.instructions import DecodedInstruction, DecodedOperand, RegisterRange
lazy from amdgpu_core.inspection.results import (
    BlockAnalysis,
    InstructionAnalysis,
    KernelAnalysis,
    LoopAnalysis,
    OccupancyStep,
)
lazy from amdgpu_core.inspection_api import analyze, decode, diff
lazy from amdgpu_core.program import Program, Symbol
lazy from amdgpu_core.transforms.fixing import FixResult

__all__ = [
    "ArgumentInfo",
    "AssemblyError",
    "BlockAnalysis",
    "DecodedInstruction",
    "DecodedOperand",
    "Diagnostic",
    "Difference",
    "ExtractedCodeObject",
    "Finding",
    "FixResult",
    "InstructionAnalysis",
    "InterfaceWarning",
    "KernelAnalysis",
    "KernelInfo",
    "LoopAnalysis",
    "OccupancyStep",
    "Program",
    "RegisterRange",
    "Symbol",
    "analyze",
    "assemble",
    "bundle",
    "check",
    "decode",
    "diff",
    "disassemble",
    "extract",
    "fix",
    "info",
    "link",
    "replace",
]
