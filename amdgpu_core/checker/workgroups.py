"""Reads the work-group size of each kernel, for the analysis of shared memory."""

from amdgpu_core.analysis.cfg import ControlFlowGraph
from amdgpu_core.analysis.kernel_context import KernelContext, KernelLaunch
from amdgpu_core.checker.sites import CheckedFile
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.kernel_summary import read_kernel_metadata


def build_kernel_context(file: CheckedFile, cfg: ControlFlowGraph) -> KernelContext:
    try:
        metadata = read_kernel_metadata(file.code_object)
    except Rejected:  # The check of the metadata reports it.
        metadata = {}
    launches = []
    for function in file.functions:
        if function.descriptor and function.layout is not None:
            size = metadata.get(function.name, {}).get(".max_flat_workgroup_size")
            state = function.layout.get_entry_state(function.descriptor)
            max_size, workitem_id = size if isinstance(size, int) and size > 0 else 0, state and state.workitem_id
            entries = function.list_entries()
            launches.append(
                KernelLaunch(function.start, function.end, entries, function.wave_size, max_size, workitem_id)
            )
    return KernelContext(cfg, launches)
