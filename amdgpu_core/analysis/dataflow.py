"""An iterative solver for forward and backward dataflow problems."""

from collections.abc import Callable
from typing import Final

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.int_heap import IntHeap
from amdgpu_core.support.native import Buffer, i64, prefetch_item

FORWARD: Final = 1
BACKWARD: Final = -1
_PREFETCHED_BLOCKS: Final = 8


def solve_dataflow[State](
    cfg: ControlFlowGraph,
    direction: i64,
    get_initial_state: Callable[[BasicBlock], State],
    transfer: Callable[[BasicBlock, State], State],
    join: Callable[[State, State], State],
) -> list[State]:
    """Return each block's input state at the fixpoint: at its start if `direction` is FORWARD, and else at its end.

    `transfer` maps a block's input state to its output state. Its last call for a block has the final input state.
    `join(current, incoming)` must be monotone. Neither may modify its arguments.

    Each pass visits the blocks in order, and a change along a back edge waits for the next pass. A loop is therefore
    visited a few times in total, however many back edges it has.
    """
    states = [get_initial_state(block) for block in cfg.blocks]
    # A block's priority is its index times `direction`, and the lowest is visited first.
    # The first pass visits every block, so it needs no heap.
    unvisited_count: i64 = len(states)
    worklist: IntHeap = IntHeap()
    next_pass: IntHeap = IntHeap()
    queued_storage = bytearray(b"\1" * len(states))
    is_queued: Buffer = queued_storage
    neighbor: BasicBlock
    while unvisited_count or worklist.size or next_pass.size:
        if unvisited_count:
            priority: i64 = len(states) - unvisited_count if direction == FORWARD else 1 - unvisited_count
            unvisited_count -= 1
        else:
            if not worklist.size:
                worklist, next_pass = next_pass, worklist
            priority = worklist.pop_minimum()
        block: BasicBlock = cfg.blocks[direction * priority]
        prefetch_item(cfg.blocks, block.index + direction * _PREFETCHED_BLOCKS)
        is_queued[block.index] = False
        output = transfer(block, states[block.index])
        for neighbor in block.successors if direction == FORWARD else block.predecessors:
            state = states[neighbor.index]
            joined = join(state, output)
            if joined is not state and joined != state:
                states[neighbor.index] = joined
                if not is_queued[neighbor.index]:
                    is_queued[neighbor.index] = True
                    queue: IntHeap = next_pass if direction * neighbor.index <= priority else worklist
                    queue.push_value(direction * neighbor.index)
    return states
