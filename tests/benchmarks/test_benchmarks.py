"""The benchmarks' inputs are sources that assemble, and their verification can fail. Nothing here is timed."""

import random
import shutil
import sys
from pathlib import Path

import pytest
from helpers import PROJECT_ROOT

from amdgpu_core import assemble, check

sys.path.append(str(PROJECT_ROOT))  # last, so that the installed build is still the one under test
from benchmarks import compiled, inputs, tools, verify
from benchmarks.configuration import ALL_TARGETS
from benchmarks.workloads import WORKLOADS

STYLES = ("generated", "macros", "literals", "reassigned", "images", "matrices", "vopd", "longs", "block")


@pytest.mark.parametrize(
    ("style", "target"), [(style, target) for style in STYLES for target in WORKLOADS[f"asm-{style}"].supported_targets]
)
def test_a_synthetic_source_assembles_to_about_its_size(style, target):
    source = inputs.SOURCE_GENERATORS[style](random.Random(1), target, 128)
    assert len(assemble(source, target).code) >= 4 * 64


@pytest.mark.parametrize("target", ALL_TARGETS)
def test_the_kernel_for_check_has_one_finding(target):
    source = inputs.SOURCE_GENERATORS["one_missing_wait"](random.Random(1), target, 100)
    assert len(check(source, target)) == 1


@pytest.mark.skipif(not (shutil.which(tools.CLANG) and Path(compiled.LIBCLC).exists()), reason="needs clang-22, libclc")
def test_copies_of_compiler_output_share_no_name():
    source = compiled.duplicate_functions(compiled.compile_kernels(random.Random(1), "gfx942", 1), 2)
    image = assemble(source).to_hsaco()
    assert b"kernel_0_0.kd" in image and b"kernel_0_1.kd" in image


def test_different_code_fails_verification(tmp_path):
    reference, same, other = (tmp_path / name for name in ("reference", "same", "other"))
    reference.write_bytes(assemble("s_nop 0", "gfx942").to_object())
    same.write_bytes(assemble("s_nop 0", "gfx942").to_hsaco())
    other.write_bytes(assemble("s_nop 1", "gfx942").to_hsaco())
    verify.verify_sections(reference, same)
    with pytest.raises(tools.BenchmarkError, match="differs"):
        verify.verify_sections(reference, other)
