"""The control-flow graph, and the dataflow solver on it."""

from operator import or_

import pytest
from analysis.helpers import build_cfg

from amdgpu_core.analysis.code_image import UNKNOWN_DESTINATION
from amdgpu_core.analysis.dataflow import BACKWARD, FORWARD, solve_dataflow

DIAMOND = "s_cbranch_scc0 else / s_nop 0 / s_branch end / else: / s_nop 1 / end: / s_endpgm"
LOOP = "s_nop 0 / loop: / s_cbranch_scc0 end / s_branch loop / end: / s_endpgm"
TWO_CALLS = "s_call_b64 s[4:5], sub / s_call_b64 s[4:5], sub / s_endpgm / sub: / s_setpc_b64 s[4:5]"


def get_indices(blocks):
    return sorted(block.index for block in blocks)


@pytest.mark.parametrize(
    ("program", "successors", "predecessors"),
    [
        (DIAMOND, [[1, 2], [3], [3], []], [[], [0], [0], [1, 2]]),
        (LOOP, [[1], [2, 3], [1], []], [[], [0, 2], [1], [1]]),
        ("s_cbranch_scc0 next / next: / s_endpgm", [[1], []], [[], [0]]),
        # A call and its summary block, twice; the end; the subroutine's main copy and its summary copy.
        (TWO_CALLS, [[1, 5], [2], [3, 5], [4], [], [], [2, 4]], [[], [0], [1, 6], [2], [3, 6], [0, 2], []]),
    ],
)
def test_edges(program, successors, predecessors):
    blocks = build_cfg(program).blocks
    assert [get_indices(block.successors) for block in blocks] == successors
    assert [get_indices(block.predecessors) for block in blocks] == predecessors
    assert not any(block.leaves_analysis or block.runs_off or block.has_unknown_predecessor for block in blocks)


@pytest.mark.parametrize(
    "program", ["s_setpc_b64 s[4:5]", "s_rfe_b64 s[4:5]", "s_branch 100", "s_nop 0", "s_nop 0 / .long -1"]
)
def test_an_exit_to_unknown_code_is_flagged(program):
    (block,) = build_cfg(program).blocks
    assert (block.leaves_analysis or block.runs_off or block.invalid_successor) and not block.successors


def test_an_unknown_call_separates_its_blocks():
    caller, continuation = build_cfg("s_swappc_b64 s[30:31], s[4:5] / s_endpgm").blocks
    assert (caller.successors, caller.callees) == ([], (UNKNOWN_DESTINATION,))
    assert (continuation.predecessors, continuation.has_unknown_predecessor) == ([], True)


def test_the_graph_is_linear_in_nested_calls():
    call = "s_call_b64 s[4:5], level{0}"
    levels = [f"level{index}: / {call} / {call} / s_setpc_b64 s[4:5]".format(index + 1) for index in range(40)]
    cfg = build_cfg(" / ".join([call.format(0), "s_endpgm", *levels, "level40: / s_setpc_b64 s[4:5]"]))
    assert len(cfg.subroutines) == 41 and len(cfg.instructions) < 10 * 41


def test_a_root_has_no_single_predecessor():
    entry, latch = build_cfg("top: / s_cbranch_scc0 top / s_endpgm").blocks
    assert entry.predecessors == [entry] and entry.get_single_predecessor() is None
    assert latch.get_single_predecessor() is entry


@pytest.mark.parametrize("is_kernel", [False, True])
def test_only_a_function_follows_the_calling_convention(is_kernel):
    (block,) = build_cfg("s_setpc_b64 s[30:31]", is_kernel=is_kernel).blocks
    assert block.is_function_entry == block.is_function_exit == (not is_kernel)


@pytest.mark.parametrize(
    ("direction", "expected"),
    [(FORWARD, [set(), {0, 1, 2}, {0, 1, 2}, {0, 1, 2}]), (BACKWARD, [{1, 2, 3}, {1, 2, 3}, {1, 2, 3}, set()])],
)
def test_the_solver_computes_reachability(direction, expected):
    states = solve_dataflow(build_cfg(LOOP), direction, lambda _: set(), lambda block, seen: seen | {block.index}, or_)
    assert states == expected


@pytest.mark.parametrize("direction", [FORWARD, BACKWARD])
def test_the_solver_visits_an_acyclic_graph_once(direction):
    visited = []

    def transfer_block(block, state):
        visited.append(block.index)
        return state | 1 << block.index

    solve_dataflow(build_cfg(DIAMOND), direction, lambda _: 0, transfer_block, or_)
    assert visited == [0, 1, 2, 3][::direction]
