"""Each public function imports only the packages that it runs."""

import subprocess
import sys

import pytest

from amdgpu_core import assemble

OBJECT = assemble("s_endpgm", "gfx900").to_object()


def list_imported_modules(statement):
    script = f"import sys, amdgpu_core; {statement}; print(*sys.modules)"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()


@pytest.mark.parametrize(
    ("call", "used_package", "unused_packages"),
    [
        ("assemble('s_endpgm', 'gfx900')", "asm", {"linker", "disasm", "checker", "analysis", "isa.hazards"}),
        (f"link([{OBJECT}])", "linker", {"asm", "disasm", "checker", "registry"}),
        (f"disassemble({OBJECT})", "disasm", {"linker", "checker"}),
        (f"check({OBJECT})", "checker", {"linker", "disasm"}),
    ],
    ids=["assemble", "link", "disassemble", "check"],
)
def test_function_imports_only_its_packages(call, used_package, unused_packages):
    modules = {name.removeprefix("amdgpu_core.") for name in list_imported_modules(f"amdgpu_core.{call}")}
    assert used_package in modules
    assert modules & unused_packages == set()


def test_assemble_imports_only_the_target_generation():
    modules = list_imported_modules("amdgpu_core.assemble('s_nop 0', 'fiji').to_hsaco()")
    assert {name.split(".")[1] for name in modules if name.startswith("amdgpu_bundled.")} == {"gfx8_9"}
