"""Capability probes: short sources with which a build detects a processor's features.

A build counts any message as failure and silently disables the feature, so a probe gets clang's result exactly.
"""

from amdgpu_core.asm.options import KERNEL_CHECK_CODES
from amdgpu_core.cli.compat.options import OptionValues, build_assembler_options
from amdgpu_core.cli.jobs import Job, JobResult, run_job
from amdgpu_core.isa.targets import WAVE64

_ENABLE_WAVE64 = f"+{WAVE64.name}"


def is_probe_text(text: bytes) -> bool:
    """Return False for a source with metadata: it defines a launchable kernel, which needs the kernel checks."""
    return b"_metadata" not in text


def run_probe(job: Job, options: OptionValues) -> JobResult:
    """Run `job`, with its assembler options built from `options`, and without the checks that LLVM lacks."""
    features = options.get("mattr", ())
    target = build_assembler_options({**options, "mattr": [name for name in features if name != _ENABLE_WAVE64]}).target
    if target and _ENABLE_WAVE64 in features and 64 not in target.wave_sizes:
        # Builds pass -mwavefrontsize64 even for a wave32-only processor. LLVM then takes the operands of both sizes.
        default_options = build_assembler_options({**options, "mattr": []})._replace(target=target)
        wave64_target = target._replace(wave_sizes=(*target.wave_sizes, 64))
        candidates = [default_options, default_options._replace(target=wave64_target, wave=64)]
    else:
        candidates = [build_assembler_options(options)]
    results = []
    for candidate in candidates:
        candidate = candidate._replace(allow=candidate.allow | KERNEL_CHECK_CODES)
        results.append(run_job(job._replace(options=candidate, has_only_llvm_warnings=True)))
        if not results[-1].exit_status:
            return results[-1]
    return results[0]
