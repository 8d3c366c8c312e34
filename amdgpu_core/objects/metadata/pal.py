"""PAL metadata, which passes hardware register values to a graphics driver."""

import re
from typing import Any

from amdgpu_core.objects.metadata.document import make_key_error, parse_metadata
from amdgpu_core.objects.metadata.schema import Schema, make_list_schema, make_mapping_schema, sort_mapping
from amdgpu_core.objects.metadata.yaml_reader import parse_scalar

_PIPELINES, _REGISTERS = "amdpal.pipelines", ".registers"
PAL_METADATA = make_mapping_schema(
    {}, {_PIPELINES: make_list_schema(make_mapping_schema({}, {_REGISTERS: Schema(dict)}))}
)


def parse_pal_metadata(text: str) -> Any:
    """Parse PAL metadata. As in LLVM, the result always has a first pipeline with a `.registers` mapping."""
    document = parse_metadata(text, PAL_METADATA)
    first_pipeline, *other_pipelines = document.get(_PIPELINES) or [{}]
    registers = {}
    for key, value in first_pipeline.get(_REGISTERS, {}).items():
        # Compilers put a register's name after its number: `0x2c0a (SPI_SHADER_PGM_RSRC1_PS)`.
        register_number = parse_scalar(re.split(r"[\s(]", key)[0]) if isinstance(key, str) else key
        if type(register_number) is not int or register_number in registers:
            reason = "is specified twice" if type(register_number) is int else "does not begin with its number"
            raise make_key_error(text, (_PIPELINES, 0, _REGISTERS, key), f"the register {key} {reason}")
        registers[register_number] = value
    return sort_mapping(
        {
            **document,
            _PIPELINES: [sort_mapping({**first_pipeline, _REGISTERS: sort_mapping(registers)}), *other_pipelines],
        }
    )
