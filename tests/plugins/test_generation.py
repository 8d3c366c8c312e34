"""`Generation` implements the hooks of a third-party package with the documented modules."""

import pytest

from amdgpu_core import assemble

PLUGIN = """
from amdgpu_common.generation import Generation

GENERATION = Generation("acme_tables", [Target("acme1", "acme", (9, 0, 0), 0xF0)], has_version=True)
globals().update(GENERATION.hooks())
"""
REGISTERS = """
from amdgpu_common.registers import RegisterSet

REGISTERS = RegisterSet(sgprs=32, ttmps=0)

def registers(target):
    return REGISTERS
"""
TABLE = """
from amdgpu_common.constants import B32
from amdgpu_common.sources import Source
from amdgpu_core.plugin import *
from .registers import registers

FORMAT = Format("ACME", 4, {{}}, opcode=bits(31, 24), source=bits(7, 0))
VARIANT = Variant(FORMAT, lambda _, target: [Shape([Source(registers(target), "source", FORMAT.source, B32)])])
INSTRUCTIONS = [Table(VARIANT, [({opcode}, "acme_{module}", None)])]
"""
OPCODES = {"scalar": 1, "vector": 2, "memory": 3, "packed": 4}


@pytest.mark.parametrize(("module", "opcode"), OPCODES.items())
def test_each_instruction_module_is_searched_for_any_mnemonic(site_packages, install_plugin, module, opcode):
    package = site_packages / "acme_tables"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "registers.py").write_text(REGISTERS)
    (package / "descriptors.py").write_text("def descriptor(target):\n    return None\n")
    for table_module, table_opcode in OPCODES.items():
        (package / f"{table_module}.py").write_text(TABLE.format(module=table_module, opcode=table_opcode))
    install_plugin("acme", PLUGIN)
    program = assemble(f"acme_{module} s5\nacme_{module} UC_VERSION_GFX10", "acme1")
    assert program.code == bytes([5, 0, 0, opcode, 0x84, 0, 0, opcode])
