"""The control-flow graph of a file's code. `control_flow.build_control_flow_graph` builds a complete one.

One caller's state must never flow to another caller's return address, and the graph must stay linear in the code. So a
*subroutine*, the code that one call can enter, is in the graph twice, however many calls there are:

- In the *main copy*, its entry is a successor of every call, and a return has no successor.
- In its *summary copy*, the entry has no predecessor, and a return precedes the continuation of every call. This
  carries the state that the subroutine generates.

The caller's own state reaches the continuation through a *summary block*, whose one synthetic instruction has the
subroutine's weakest effect on it. A call that follows the calling convention has none of these edges: the callee
completes every pending operation, and is checked for that by itself.
"""

from bisect import bisect_right
from operator import attrgetter
from typing import Any, Final, final

from amdgpu_core.analysis.code_discovery import CodeDiscovery, Transfer
from amdgpu_core.analysis.code_image import UNKNOWN_DESTINATION
from amdgpu_core.analysis.hazard_model import HazardModel
from amdgpu_core.analysis.int_heap import IntHeap
from amdgpu_core.analysis.machine_instruction import (
    CONVENTIONAL_CALL_ROLE,
    PADDING_ROLE,
    PREFETCH_DISTANCE,
    TRAP_ROLE,
    InstructionInfo,
    MachineInstruction,
)
from amdgpu_core.support.native import Borrowed, i64, prefetch_item

_ROOT_EDGE: Final = 0
_FLOW_EDGE: Final = 1
_OPAQUE_CALL_EDGE: Final = 2
"""To the continuation of a call whose callee is not a subroutine."""
_EDGE_KIND_MASK: Final = 3
_SOURCE_BITS: Final = 30
_COPIES_PER_INSTRUCTION: Final = 16
_BASE_COPY_COUNT: Final = 200_000
"""These limit the instructions and return edges of all summary copies. Subroutines that share code each copy it."""
_GET_START = attrgetter("start")


@final
class BasicBlock:
    index: i64
    """In `ControlFlowGraph.blocks`."""
    start: i64
    end: i64
    """Its range in `ControlFlowGraph.instructions`."""
    predecessors: list[BasicBlock]
    successors: list[BasicBlock]
    owner: Subroutine | None
    """The subroutine whose summary copy it is in. None in the main copy."""
    summarized: Subroutine | None
    """The subroutine, if this is a summary block."""
    continuation: BasicBlock | None
    call_site: BasicBlock | None
    """These link the two sides of a call that has no edges, because its callee is conventional or unknown."""
    callees: tuple[int, ...]
    """The offsets of the conventional functions that it calls or jumps to. UNKNOWN_DESTINATION stands for any other."""
    is_root: bool
    """Whether it is an entry, or the start of unreachable code."""
    is_entry: bool
    """Whether control enters the file there, as at the start of a kernel or function."""
    is_reachable: bool
    """From an entry."""
    has_unknown_predecessor: bool
    """Whether control enters it from code that is not in the graph: a conventional or unknown caller or callee."""
    leaves_analysis: bool
    """Whether it may continue at an unknown address, where no convention says what happens."""
    runs_off: bool
    """Whether it may continue at the end of a section, in padding, or in the first instruction of a kernel."""
    invalid_successor: int | None
    """The offset at which it may continue, if there is no instruction; or INVALID_DESTINATION."""
    is_return: bool
    is_function_entry: bool
    is_function_exit: bool
    """These two are set only for a function that follows the calling convention."""

    def get_single_predecessor(self) -> BasicBlock | None:
        """Return the block that is executed before this one on every path, if there is one."""
        if len(self.predecessors) != 1 or self.is_root or self.has_unknown_predecessor:
            return None
        predecessor: BasicBlock = self.predecessors[0]
        return predecessor


@final
class Subroutine:
    entries: tuple[int, ...]
    """The offsets of the call's possible destinations."""
    blocks: dict[int, BasicBlock]
    """The summary copy, by offset. Empty if it would exceed the limit, in which case the checker reports its calls."""
    summary_blocks: list[BasicBlock]
    """One for each call."""
    return_targets: dict[BasicBlock, list[BasicBlock]]
    """For each block of the summary copy that returns: its successors within the subroutine."""
    written_registers: int
    overwritten_modes: i64
    """What some path may write, and a bit for each Indirection that every path sets. `summaries` computes them."""

    def __init__(self, entries: tuple[int, ...]) -> None:
        self.entries, self.blocks, self.summary_blocks, self.return_targets = entries, {}, [], {}
        self.written_registers = self.overwritten_modes = 0


@final
class ControlFlowGraph:
    model: HazardModel
    image: Any
    """A CodeImage."""
    infos: set[InstructionInfo]
    blocks: list[BasicBlock]
    """The main copy in approximately reverse postorder, and then the summary copies."""
    main_blocks: dict[int, BasicBlock]
    """The main copy without its summary blocks, by offset."""
    instructions: list[MachineInstruction]
    """In block order. An instruction of a subroutine occurs once per copy."""
    subroutines: list[Subroutine]
    invalid_entries: list[int]
    """The offsets of the entries at which there is no instruction."""

    def __init__(self, discovery: CodeDiscovery) -> None:
        """A summary block's instruction is its call, until `summaries` replaces it."""
        self.model, self.image, self.infos = discovery.cache.model, discovery.image, discovery.infos
        self.blocks, self.main_blocks, self.instructions, self.subroutines = [], {}, [], []
        self.invalid_entries = []
        builder: _GraphBuilder = _GraphBuilder(self, discovery)
        builder._add_all_blocks()

    def find_block(self, instruction_index: i64) -> BasicBlock:
        block: BasicBlock = self.blocks[bisect_right(self.blocks, instruction_index, key=_GET_START) - 1]
        return block

    def find_main_blocks(self, offsets: list[int]) -> list[BasicBlock]:
        """Return the blocks at those of `offsets` that have one."""
        return [self.main_blocks[offset] for offset in offsets if offset in self.main_blocks]

    def list_open_blocks(self) -> list[BasicBlock]:
        """Return the blocks from which control may continue at an unknown address or in invalid code."""
        open_blocks = []
        block: BasicBlock
        for block in self.blocks:
            if block.leaves_analysis or block.invalid_successor is not None:
                open_blocks.append(block)
        return open_blocks

    def get_last_instruction(self, block: BasicBlock) -> MachineInstruction:
        instruction: MachineInstruction = self.instructions[block.end - 1]
        return instruction


@final
class _GraphBuilder:
    cfg: ControlFlowGraph
    discovery: CodeDiscovery
    function_ends: set[int]
    returning_functions: set[int]
    """The starts of the functions that have a conventional return."""
    conventional_functions: set[int]
    """Those, and the ones that begin with a wait, as a function does that ends in a tail call."""
    subroutines: dict[tuple[int, ...], Subroutine]
    worklist: IntHeap
    """Edges: the destination's offset plus the kind, above `_SOURCE_BITS` for the index of the source block."""

    def __init__(self, cfg: ControlFlowGraph, discovery: CodeDiscovery) -> None:
        self.cfg, self.discovery, self.subroutines, self.worklist = cfg, discovery, {}, IntHeap()
        self.function_ends = {function.end for function in discovery.functions}
        self._find_conventional_functions()

    def _is_block_start(self, offset: i64) -> bool:
        return self.discovery.find_leader(offset) >= 0

    def _find_conventional_functions(self) -> None:
        self.returning_functions = set()
        instruction: MachineInstruction
        for instruction in self.discovery.indirect_transfers:
            if instruction.info.is_return and not self.discovery.get_transfer(instruction).destinations:
                self.returning_functions.add(self._find_function(instruction.offset))
        self.returning_functions.discard(-1)
        self.conventional_functions = set(self.returning_functions)
        for function in self.discovery.functions:
            if not function.is_kernel and self._is_block_start(function.start):
                instruction = self.discovery.instructions[self.discovery.find_leader(function.start)]
                if instruction.info.waits and not instruction.summary:
                    self.conventional_functions.add(function.start)

    def _find_function(self, offset: i64) -> i64:
        """Return the start of the function that contains `offset`, or -1 if there is none or it is a kernel."""
        index: i64 = bisect_right(self.discovery.functions, offset, key=_GET_START) - 1
        if index < 0:
            return -1
        function = self.discovery.functions[index]
        return function.start if offset < function.end and not function.is_kernel else -1

    def _add_all_blocks(self) -> None:
        empty_starts = {function.start for function in self.discovery.functions if function.start == function.end}
        block: BasicBlock
        for offset in self.discovery.entries:
            self._add_reachable_blocks(offset, None)
            if offset in self.cfg.main_blocks:
                block = self.cfg.main_blocks[offset]
                block.is_entry = block.is_root = True
            elif not offset % 4 and offset < self.cfg.image.find_section(offset).end and offset not in empty_starts:
                self.cfg.invalid_entries.append(offset)
        for block in self.cfg.blocks:
            block.is_reachable = True
        for offset in self.discovery.roots:
            self._add_reachable_blocks(offset, None)
        self._copy_subroutines()
        self._mark_returns()

    def _add_reachable_blocks(self, root: int, owner: Subroutine | None) -> None:
        """The lowest offset is taken first, so that the block order is close to the execution order."""
        blocks: dict[int, BasicBlock] = self.cfg.main_blocks if owner is None else owner.blocks
        if self._is_block_start(root) and root not in blocks:
            self._push_edge(root, _ROOT_EDGE, 0)
        while self.worklist.size:
            edge: i64 = self.worklist.pop_minimum()
            kind: i64 = edge >> _SOURCE_BITS & _EDGE_KIND_MASK
            offset: int = (edge >> _SOURCE_BITS) - kind
            block: BasicBlock | None = blocks.get(offset)
            if block is None:
                block = blocks[offset] = self._decode_block(self.discovery.find_leader(offset), owner)
                self._queue_successors(block)
            source: BasicBlock = self.cfg.blocks[edge & (1 << _SOURCE_BITS) - 1]
            if kind == _FLOW_EDGE:
                _link_blocks(source, block)
            elif kind == _OPAQUE_CALL_EDGE:
                block.has_unknown_predecessor, block.call_site, source.continuation = True, source, block
            else:
                block.is_root = owner is None

    def _push_edge(self, offset: i64, kind: i64, source_index: i64) -> None:
        self.worklist.push_value(offset + kind << _SOURCE_BITS | source_index)

    def _decode_block(self, start: i64, owner: Subroutine | None) -> BasicBlock:
        block: BasicBlock = self._create_block(self.discovery.instructions[start], owner)
        index: i64
        for index in range(start + 1, len(self.discovery.instructions)):
            instruction: Borrowed[MachineInstruction] = self.discovery.instructions[index]
            prefetch_item(self.discovery.instructions, index + PREFETCH_DISTANCE)
            if self.discovery.is_leader(instruction.offset):
                break
            self.cfg.instructions.append(instruction)
        block.end = len(self.cfg.instructions)
        return block

    def _create_block(self, leader: MachineInstruction, owner: Subroutine | None) -> BasicBlock:
        block: BasicBlock = BasicBlock.__new__(BasicBlock)
        block.index, block.start = len(self.cfg.blocks), len(self.cfg.instructions)
        block.end = block.start + 1
        block.predecessors, block.successors, block.callees, block.owner = [], [], (), owner
        block.summarized, block.continuation, block.call_site, block.invalid_successor = None, None, None, None
        block.is_root = block.is_entry = block.is_reachable = block.has_unknown_predecessor = False
        block.leaves_analysis = block.runs_off = block.is_return = False
        block.is_function_entry = block.is_function_exit = False
        self.cfg.instructions.append(leader)
        self.cfg.blocks.append(block)
        return block

    def _queue_successors(self, block: BasicBlock) -> None:
        last: MachineInstruction = self.cfg.get_last_instruction(block)
        transfer: Transfer = self.discovery.get_transfer(last)
        if last.info.is_call:
            self._queue_call(block, last, transfer)
            return
        if last.info.is_indirect_jump and self._is_tail_call(last, transfer):
            self._set_callees(block, transfer)
            return
        block.is_return, block.runs_off = transfer.is_return, last.info.roles & PADDING_ROLE != 0
        if transfer.is_incomplete:
            block.leaves_analysis = True
        for destination in transfer.destinations:
            self._queue_edge(block, destination, _FLOW_EDGE)
        if not last.info.is_barrier and last.offset + last.size not in transfer.destinations:
            self._queue_fallthrough(block, last, _FLOW_EDGE)

    def _queue_fallthrough(self, block: BasicBlock, last: MachineInstruction, kind: i64) -> None:
        offset: i64 = last.offset + last.size
        is_end: bool = self.discovery.is_end_of_code(offset)
        if (last.info.is_call or last.info.roles & TRAP_ROLE) and (is_end or offset in self.function_ends):
            return  # Compilers emit nothing after a call or trap that does not return.
        if is_end:
            block.runs_off = True
        else:
            self._queue_edge(block, offset, kind)

    def _queue_edge(self, block: BasicBlock, offset: i64, kind: i64) -> None:
        if self._is_block_start(offset):
            self._push_edge(offset, kind, block.index)
            return
        if offset == UNKNOWN_DESTINATION:
            block.leaves_analysis = True
        elif self.discovery.is_end_of_code(offset):
            block.runs_off = True
        else:
            block.invalid_successor = offset

    def _is_tail_call(self, jump: MachineInstruction, transfer: Transfer) -> bool:
        if not self.conventional_functions or transfer.is_return:
            return False
        is_in_function: bool = self._find_function(jump.offset) in self.conventional_functions
        return is_in_function and self.conventional_functions.issuperset(transfer.destinations)

    def _set_callees(self, block: BasicBlock, transfer: Transfer) -> None:
        block.callees = (
            (*transfer.destinations, UNKNOWN_DESTINATION) if transfer.is_incomplete else transfer.destinations
        )

    def _queue_call(self, block: BasicBlock, call: MachineInstruction, transfer: Transfer) -> None:
        is_conventional: bool = call.info.roles & CONVENTIONAL_CALL_ROLE != 0
        if is_conventional and self.conventional_functions.issuperset(transfer.destinations):
            self._set_callees(block, transfer)
            self._queue_fallthrough(block, call, _OPAQUE_CALL_EDGE)
            return
        if transfer.is_incomplete:
            block.leaves_analysis = True
        entries = tuple([destination for destination in transfer.destinations if self._is_block_start(destination)])
        for destination in transfer.destinations:
            if block.owner is None or not self._is_block_start(destination):
                self._queue_edge(block, destination, _FLOW_EDGE)
        if block.leaves_analysis or not entries:
            block.callees = (UNKNOWN_DESTINATION,)
            self._queue_fallthrough(block, call, _OPAQUE_CALL_EDGE)
        if entries:
            subroutine: Subroutine | None = self.subroutines.get(entries)
            if subroutine is None:
                subroutine = self.subroutines[entries] = Subroutine(entries)
            summary: BasicBlock = self._create_block(call, block.owner)
            summary.summarized = subroutine
            subroutine.summary_blocks.append(summary)
            _link_blocks(block, summary)
            self._queue_fallthrough(summary, call, _FLOW_EDGE)

    def _copy_subroutines(self) -> None:
        """The main copy has every call, so this finds no further subroutine."""
        limit: i64 = (1 + _COPIES_PER_INSTRUCTION) * len(self.cfg.instructions) + _BASE_COPY_COUNT
        subroutine: Subroutine
        block: BasicBlock
        self.cfg.subroutines = list(self.subroutines.values())
        for subroutine in self.cfg.subroutines:
            for entry in subroutine.entries if len(self.cfg.instructions) < limit else ():
                self._add_reachable_blocks(entry, subroutine)
            for block in subroutine.blocks.values():
                if block.is_return:
                    subroutine.return_targets[block] = block.successors[:]
            edge_count: i64 = len(subroutine.return_targets) * len(subroutine.summary_blocks)
            if len(self.cfg.instructions) + edge_count > limit:
                subroutine.blocks, subroutine.return_targets = {}, {}
            else:
                limit -= edge_count
        for subroutine in self.cfg.subroutines:
            for block in subroutine.summary_blocks:
                self._link_returns(subroutine, block)

    def _link_returns(self, subroutine: Subroutine, summary: BasicBlock) -> None:
        for continuation in summary.successors:
            for block in subroutine.return_targets:
                _link_blocks(block, continuation)

    def _mark_returns(self) -> None:
        """Flag each return of the main copy for which the graph has no caller, or not every caller."""
        subroutine_returns = set()
        subroutine: Subroutine
        block: BasicBlock
        for subroutine in self.cfg.subroutines:
            for block in subroutine.return_targets:
                subroutine_returns.add(self.cfg.get_last_instruction(block))
        for block in self.cfg.main_blocks.values():
            if not block.is_return:
                continue
            last: MachineInstruction = self.cfg.get_last_instruction(block)
            start: i64 = self._find_function(last.offset)
            if last.info.is_return and start in self.returning_functions and start in self.cfg.main_blocks:
                entry: BasicBlock = self.cfg.main_blocks[start]
                block.is_function_exit = True
                entry.is_function_entry = entry.has_unknown_predecessor = True
            elif last not in subroutine_returns:
                block.leaves_analysis = True


def _link_blocks(source: BasicBlock, destination: BasicBlock) -> None:
    source.successors.append(destination)
    destination.predecessors.append(source)
