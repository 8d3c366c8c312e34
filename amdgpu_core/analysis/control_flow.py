"""Builds a complete control-flow graph: with indirect jumps resolved, calls summarized and register modes applied."""

from amdgpu_core.analysis.cfg import ControlFlowGraph
from amdgpu_core.analysis.code_discovery import CodeDiscovery, Transfer
from amdgpu_core.analysis.register_modes import apply_register_modes
from amdgpu_core.analysis.summaries import summarize_subroutines
lazy from amdgpu_core.analysis.indirect_jumps import JumpResolver

_MAX_ROUNDS = 16
"""A new edge can change the destination of another jump. A jump that still changes after this is incomplete."""


def build_control_flow_graph(discovery: CodeDiscovery) -> ControlFlowGraph:
    cfg = ControlFlowGraph(discovery)
    for round_number in range(1, _MAX_ROUNDS + 1 if discovery.indirect_transfers else 0):
        transfers = JumpResolver(cfg, discovery).resolve_transfers()
        changed = {
            jump.offset: new for jump, new in transfers.items() if not new.is_equal(discovery.get_transfer(jump))
        }
        if not changed:
            break
        for offset, transfer in changed.items():
            is_incomplete = transfer.is_incomplete or round_number == _MAX_ROUNDS
            discovery.transfers[offset] = Transfer(transfer.destinations, is_incomplete, transfer.is_return)
        for transfer in dict.fromkeys(changed.values()):  # The calls through one register share their Transfer.
            for destination in transfer.destinations:
                discovery.add_destination(destination)
        cfg = ControlFlowGraph(discovery)
    summarize_subroutines(cfg)
    apply_register_modes(cfg)
    return cfg
