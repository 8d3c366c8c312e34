"""The generation in docs/common.md works in every command, and encodes as the generation that it copies."""

import pytest
from doc_examples import run_examples

from amdgpu_core import assemble, check, disassemble
from amdgpu_core.conformance import ConformanceChecker

KERNEL = """
kernel:
  s_load_b64 s[0:1], s[0:1], 0
  {}
  v_mov_b32 v0, s0
  s_endpgm
.rodata
.amdhsa_kernel kernel
  .amdhsa_next_free_vgpr 1
  .amdhsa_next_free_sgpr 2
  .amdhsa_inst_pref_size 200
.end_amdhsa_kernel
"""


@pytest.fixture(autouse=True)
def install_generation(site_packages, install_plugin):
    run_examples("common.md", site_packages)
    install_plugin("gfx99", "from amdgpu_gfx99 import *")


def test_generation_conforms_and_matches_gfx12():
    checker = ConformanceChecker("gfx9900")
    assert [*checker.find_field_overlaps(), *checker.find_round_trip_failures()] == []
    actual = {sample.text: code for sample, code in checker.assembled_samples.items()}
    assert len(actual) > 50
    assert actual == {text: assemble(text, "gfx1200").code for text in actual}


@pytest.mark.parametrize(("wait", "expected_remedies"), [("", ["s_wait_kmcnt 0"]), ("s_wait_kmcnt 0", [])])
def test_generation_has_a_descriptor_and_hazards(wait, expected_remedies):
    code_object = assemble(KERNEL.format(wait), "gfx9900").to_hsaco()
    assert ".amdhsa_inst_pref_size 200" in disassemble(code_object)
    assert [line for finding in check(code_object) for line in finding.remedy] == expected_remedies
