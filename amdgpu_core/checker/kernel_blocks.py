"""The check that a kernel block must pass after its waits have been inserted."""

from amdgpu_core.asm.passes import AssemblyResult
from amdgpu_core.checker.analyses import run_analyses
from amdgpu_core.checker.files import load_source
from amdgpu_core.checker.findings import build_findings
from amdgpu_core.diagnostics import Rejected, make_file_error


def verify_blocks(assembled: AssemblyResult) -> AssemblyResult:
    """Return `assembled`, or a failed result with the checker's errors. Kernels in plain syntax are not verified."""
    parser = assembled.parser
    if assembled.object_file is None or not parser.kernel_blocks.kernels:
        return assembled
    try:
        file = load_source(assembled, parser.file, parser.context.options.allow)
        occurrences = run_analyses(file, None)
    except Rejected as error:
        raise make_file_error(error, parser.file) from None
    plain_kernels = {function.name for function in file.functions if function.descriptor}
    plain_kernels -= {block.header.name for block in parser.kernel_blocks.kernels}
    errors = build_findings(
        occurrence
        for occurrence in occurrences
        if occurrence.finding.severity == "error" and occurrence.finding.effect.function not in plain_kernels
    )
    parser.diagnostics.reported += [finding.diagnostic for finding in errors]
    return assembled._replace(object_file=None) if errors else assembled
