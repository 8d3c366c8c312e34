"""Chooses the delay instructions. A delay only lets another wave issue during a stall, and never changes a result."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from amdgpu_core.isa.scheduling import DelayModel
from amdgpu_core.transforms.fixed_ranges import ObstacleLookup
from amdgpu_core.transforms.graph import CodeGraph
from amdgpu_core.transforms.latencies import find_dependencies

_MAX_TARGET_COUNT = 2


def choose_delays(
    graph: CodeGraph, get_obstacle: ObstacleLookup, can_span: Callable[[int], bool] | None = None
) -> dict[int, str]:
    """Return the lines by the offsets of the instructions that they directly precede.

    `get_obstacle` must include the existing delays, so their targets get no other. One line serves two instructions
    only if `can_span` accepts the offsets of both, and of those in between.
    """
    if (model := graph.scheduling.delay_model) is None:
        return {}
    instructions, context = graph.cfg.instructions, graph.discovery.context
    delays: dict[int, list[tuple[int, str]]] = {}

    def can_share_line(first_index: int, last_index: int) -> bool:
        return last_index - first_index <= model.max_distance and all(
            item.context is not context
            or (get_obstacle(item.offset) is None and (can_span is None or can_span(item.offset)))
            for item in instructions[first_index : last_index + 1]
        )

    for delayed in find_dependencies(graph.cfg, model):
        open_index = -1  # of the target of a line that has room for a second one
        for index, names in delayed:
            instruction = instructions[index]
            if instruction.context is not context or get_obstacle(instruction.offset):
                continue
            if len(names) == 1 and open_index >= 0 and can_share_line(open_index, index):
                delays[instructions[open_index].offset].append((index - open_index, names[0]))
                open_index = -1
            else:
                delays[instruction.offset] = [(0, name) for name in names[:_MAX_TARGET_COUNT]]
                open_index = index if len(names) == 1 else -1
    return {offset: model.format_delay(targets) for offset, targets in delays.items()}


def retarget_delays(
    graph: CodeGraph, insertions: Mapping[int, Sequence[str]]
) -> Iterator[tuple[int, list[tuple[int, str]]]]:
    """Find the delay instructions whose targets `insertions` would move.

    Yield the offset of each, and the lines that replace it, with the offsets of the instructions that they precede.
    """
    model: DelayModel | None = graph.scheduling.delay_model
    for delay in graph.find_instructions(model.delays) if model and insertions else ():
        assert model is not None
        targets = model.get_targets(delay)
        (_, first_name), (distance, last_name) = targets[0], targets[-1]
        offsets = [item.offset for item in islice(graph.iterate_instructions(delay.offset + delay.size), distance + 1)]
        if len(offsets) > distance and any(offset in insertions for offset in offsets):
            distance += sum(len(insertions.get(offset, ())) for offset in offsets[1:])
            if distance <= model.max_distance:
                lines = [(offsets[0], model.format_delay([*targets[:-1], (distance, last_name)]))]
            else:
                ends = (offsets[0], first_name), (offsets[-1], last_name)
                lines = [(offset, model.format_delay([(0, name)])) for offset, name in ends]
            yield delay.offset, lines
