"""The match table builds a mnemonic's entries one variant at a time."""

import pytest

from amdgpu_core.mc.match_table import MatchTable
from amdgpu_core.registry.manager import get_registry


@pytest.mark.parametrize("target", ["gfx700", "gfx942", "gfx1100"])
@pytest.mark.parametrize("mnemonic", ["v_add_f32", "v_cmp_eq_u32", "v_cndmask_b32", "v_fma_f64"])
def test_entries_built_on_demand_are_the_forms_in_match_order(target, mnemonic):
    instruction_set = get_registry().get_instruction_set(get_registry().get_target(target))
    entries = MatchTable(instruction_set).get_first_entry(mnemonic).list_entries()
    assert [entry.form for entry in entries] == instruction_set.find_forms(mnemonic)


def test_a_later_variant_is_built_only_when_requested():
    instruction_set = get_registry().get_instruction_set(get_registry().get_target("gfx942"))
    first_entry = MatchTable(instruction_set).get_first_entry("v_add_f32")
    assert first_entry.next is None
    assert first_entry.get_next().form.name == "v_add_f32_e64"
