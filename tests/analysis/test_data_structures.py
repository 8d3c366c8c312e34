import heapq
import random

import pytest

from amdgpu_core.analysis.int_heap import IntHeap
from amdgpu_core.analysis.register_units import RegisterSet, RegisterUnits

from .helpers import build_cfg


def test_int_heap_pops_in_the_order_of_heapq():
    generator, heap, expected = random.Random(0), IntHeap(), []
    for _ in range(1000):
        if expected and generator.random() < 0.4:
            assert heap.pop_minimum() == heapq.heappop(expected)
        else:
            value = generator.randrange(-50, 50) << 40
            heap.push_value(value)
            heapq.heappush(expected, value)
    assert [heap.pop_minimum() for _ in range(heap.size)] == sorted(expected)


def test_register_set_agrees_with_integer_masks():
    generator, unit_map = random.Random(0), build_cfg("s_endpgm").model.unit_map
    bit_count = unit_map.low_halves.bit_length() + 1
    for _ in range(200):
        first, second, third = (
            generator.getrandbits(generator.randrange(200)) << generator.randrange(bit_count) & (1 << bit_count) - 1
            for _ in range(3)
        )
        registers, excluded = RegisterSet(unit_map), RegisterSet(unit_map)
        excluded.add_units(RegisterUnits(second, 0, 0), None)
        registers.add_units(RegisterUnits(first, 0, 0), excluded)
        registers.remove_units(RegisterUnits(third, 0, 0))
        assert registers.take_mask() == first & ~second & ~third
        assert registers.take_mask() == 0


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("global_load_dwordx2 v[2:3], v[3:4], off", True),
        ("global_load_dwordx2 v[2:3], v[66:67], off", False),  # the summaries overlap
        ("global_store_dword v[2:3], v2, off", False),
        ("v_mac_f32 v200, v1, v2", True),
        ("v_cmpx_eq_u32 vcc, v0, v1", True),
        ("s_addc_u32 s0, s1, s2", True),
        ("s_add_u32 s0, s1, s2", False),
    ],
)
def test_overwrites_input_is_the_overlap_of_reads_and_writes(line, expected):
    instruction = build_cfg(line).instructions[0]
    assert instruction.overwrites_input == bool(instruction.reads & instruction.writes) == expected
