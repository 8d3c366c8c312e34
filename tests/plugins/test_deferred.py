"""Deferred tables are loaded on demand, and declare the same instructions in any load order."""

import subprocess
import sys
from itertools import combinations

import pytest

from amdgpu_core import assemble
from amdgpu_core.plugin import Aliases, Deferred, PairTable
from amdgpu_core.registry.manager import get_registry


def get_mnemonics(sources):
    for source in sources:
        if isinstance(source, Aliases):
            yield from (*source.names, *source.names.values())
        else:
            rows = source.firsts + source.seconds if isinstance(source, PairTable) else source.rows
            yield from (row[1] for row in rows)


def load_groups(sources):
    """Yield the non-deferred members of `sources` as one list, then those of each nested Deferred."""
    yield [source for source in sources if not isinstance(source, Deferred)]
    for source in sources:
        if isinstance(source, Deferred):
            yield from load_groups(source.load())


@pytest.mark.parametrize("target", ["gfx700", "gfx900", "gfx1030", "gfx1100", "gfx1200"])
def test_deferred_tables_share_no_name_with_others(target):
    sources = get_registry().get_instruction_set(get_registry().get_target(target)).instructions
    groups = list(load_groups(sources))
    assert len(groups) > 1
    for first, second in combinations(groups, 2):
        assert set(get_mnemonics(first)) & set(get_mnemonics(second)) == set()


def run_script(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("line", "expected_modules"),
    [
        ("s_nop 0", {"scalar"}),
        ("v_mov_b32_e32 v0, v1", {"vector"}),
        ("v_pk_add_f16_e64 v0, v1, v2", {"vector", "packed", "opcodes.vop3p"}),
        ("v_interp_p1_f32 v0, v1, attr0.x", {"vector", "packed", "opcodes.vintrp"}),
        ("ds_read_b32 v0, v1", {"memory", "opcodes.ds"}),
        ("global_load_dword v0, v[2:3], off", {"memory", "opcodes.flat"}),
    ],
)
def test_source_loads_only_the_required_tables(line, expected_modules):
    modules = run_script(
        f"import sys, amdgpu_core; amdgpu_core.assemble({line!r}, 'gfx900'); print(*sys.modules)"
    ).split()
    candidates = ("scalar", "vector", "packed", "memory", "opcodes.ds", "opcodes.flat", "opcodes.mimg")
    candidates += ("opcodes.vop3p", "opcodes.vop3p_mai", "opcodes.vintrp")
    assert {name for name in candidates if f"amdgpu_bundled.gfx8_9.{name}" in modules} == expected_modules


def test_table_order_does_not_depend_on_load_order():
    script = """
from amdgpu_core.registry.manager import get_registry
instruction_set = get_registry().get_instruction_set(get_registry().get_target("gfx900"))
instruction_set.find_forms({!r})
print([table.rows[0][1] for table in instruction_set.tables])
"""
    assert run_script(script.format("s_nop")) == run_script(script.format("image_load"))


def test_third_party_plugin_can_defer_and_remove_deferred_instructions(install_plugin):
    install_plugin(
        "late",
        """
        amdgpu_instructions = hookimpl(
            lambda target: [Deferred(lambda: [Without("ds_read_b64"), Aliases({"peek": "ds_read_b32"})])]
        )
        """,
    )
    assert assemble("peek v0, v1", "gfx900").code == assemble("ds_read_b32 v0, v1", "gfx900").code
    assert not get_registry().get_instruction_set(get_registry().get_target("gfx900")).find_forms("ds_read_b64")
