"""A text search for a mnemonic in its generation's `opcodes` package finds a line with the opcode."""

import re

import pytest
from helpers import PROJECT_ROOT

from amdgpu_core.isa.tables import expand_deferred
from amdgpu_core.plugin import Aliases, PairTable, Table
from amdgpu_core.registry.manager import get_registry

FAMILIES = sorted(path.parent.name for path in PROJECT_ROOT.glob("plugins/*/pyproject.toml"))
ROW_PATTERN = re.compile(r'\((0x[0-9A-F]+), "(\w+)",')
ALIAS_PATTERN = re.compile(r'"(\w+)": "(\w+)",  # (0x[0-9A-F]+)')


def read_opcode_sources(family):
    return "".join(path.read_text() for path in (PROJECT_ROOT / "plugins" / family).glob("amdgpu_*/opcodes/*.py"))


def get_declarations(family):
    target = next(target for target in get_registry().list_targets() if target.family == family)
    sources = get_registry().get_instruction_set(target).instructions
    return list(expand_deferred(sources))


def get_rows(family):
    """Return the opcode and the mnemonic of every row, whichever feature it requires."""
    rows = []
    for declaration in get_declarations(family):
        if isinstance(declaration, Table):
            rows += declaration.rows
        elif isinstance(declaration, PairTable):
            rows += declaration.firsts + declaration.seconds
    return {row[:2] for row in rows}


@pytest.mark.parametrize("family", FAMILIES)
def test_every_row_is_literal(family):
    literal_rows = {
        (int(opcode, 16), mnemonic) for opcode, mnemonic in ROW_PATTERN.findall(read_opcode_sources(family))
    }
    assert literal_rows == get_rows(family)


@pytest.mark.parametrize("family", FAMILIES)
def test_every_alias_is_literal_and_shows_its_opcode(family):
    alias_lines = ALIAS_PATTERN.findall(read_opcode_sources(family))
    alias_tables = [declaration for declaration in get_declarations(family) if isinstance(declaration, Aliases)]
    assert {line[:2] for line in alias_lines} == {pair for table in alias_tables for pair in table.names.items()}
    assert {(int(opcode, 16), mnemonic) for _, mnemonic, opcode in alias_lines} <= get_rows(family)


def test_shared_library_has_no_opcode_row():
    sources = [path.read_text() for path in (PROJECT_ROOT / "plugins/common/amdgpu_common").rglob("*.py")]
    assert sources
    assert ROW_PATTERN.findall("".join(sources)) == []
