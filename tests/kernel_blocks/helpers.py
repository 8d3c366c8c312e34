"""Builds kernel blocks, and reads the results."""

import re

from amdgpu_core import assemble
from amdgpu_core.api import build_options
from amdgpu_core.asm.passes import assemble_text
from amdgpu_core.asm.plain_source import format_plain_source
from amdgpu_core.objects.elf.notes import unpack_notes
from amdgpu_core.objects.metadata.unpacking import unpack_document
from amdgpu_core.transforms.pipeline import apply_transforms


def build_block(body, options="workgroup_size=64", name="k"):
    """Return a kernel block. In `body`, a bar between spaces separates lines."""
    return f".kernel {name} {options}\n" + body.replace(" | ", "\n") + "\ns_endpgm\n.end_kernel\n"


def expand_source(source, target="gfx942", defines=None):
    """Return the output of `-f asm`."""
    options = build_options(target, None, None, (), defines, ["unanalyzed"], False)._replace(record_source_map=True)
    assembled = apply_transforms(assemble_text(source.encode(), "k.s", options))
    assert assembled.object_file is not None, "\n".join(map(str, assembled.diagnostics))
    return format_plain_source(assembled.parser)


def list_instructions(source, target="gfx942"):
    lines = re.findall(r"^\t([a-z][^;\n]*)", expand_source(source, target), re.M)
    return [line.strip() for line in lines if not line.startswith(("s_endpgm", "s_delay_alu"))]


def get_allocations(source, target="gfx942"):
    """Return the value of each name, from the comments of `-f asm`."""
    return dict(re.findall(r"(\w+) = ([^,\n]+)", expand_source(source, target)))


def get_settings(source, target="gfx942"):
    return {name: int(value) for name, value in re.findall(r"\t\t\.amdhsa_(\w+) (\d+)", expand_source(source, target))}


def read_metadata(source, target="gfx942", **options):
    (section,) = (item for item in assemble(source, target, **options).object_file.sections if item.name == ".note")
    ((_, content),) = unpack_notes(section.data)
    return unpack_document(content)
