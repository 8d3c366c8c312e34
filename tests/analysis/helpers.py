"""Builds the control-flow graph of a short program. In a program, ` / ` is a line break."""

from amdgpu_core import assemble
from amdgpu_core.analysis.code_discovery import CodeDiscovery, FunctionRange
from amdgpu_core.analysis.code_image import CodeImage
from amdgpu_core.analysis.control_flow import build_control_flow_graph
from amdgpu_core.analysis.instruction_cache import get_instruction_cache
from amdgpu_core.objects.code_object import wrap_raw_code
from amdgpu_core.registry.manager import get_registry


def build_cfg(program, target="gfx900", is_kernel=True):
    code = assemble(program.replace(" / ", "\n"), target).code
    cache = get_instruction_cache(get_registry().get_instruction_set(get_registry().get_target(target)))
    image = CodeImage(wrap_raw_code(code, get_registry().get_target(target)))
    discovery = CodeDiscovery(cache, image, [FunctionRange(0, len(code), is_kernel)])
    discovery.add_entry(0)
    discovery.add_range(0, len(code))
    return build_control_flow_graph(discovery)
