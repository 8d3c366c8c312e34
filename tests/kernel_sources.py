"""Builders of kernel sources, for the tests of the kernel checks."""

from amdgpu_core import AssemblyError, assemble


def build_kernel(body="s_nop 0", name="k", before=".p2align 8", **settings):
    settings = {"next_free_vgpr": 8, "next_free_sgpr": 8, **settings}
    return "\n".join(
        [
            *(".text", f".globl {name}", before, f".type {name},@function", f"{name}:", body, "s_endpgm"),
            *(".rodata", ".p2align 6", f".amdhsa_kernel {name}"),
            *(f".amdhsa_{setting} {value}" for setting, value in settings.items()),
            ".end_amdhsa_kernel\n",
        ]
    )


def build_metadata(*arguments, **overrides):
    entry = {
        "name": "k",
        "symbol": "k.kd",
        "kernarg_segment_size": 16,
        "kernarg_segment_align": 8,
        "wavefront_size": 64,
    }
    entry |= {"group_segment_fixed_size": 0, "private_segment_fixed_size": 0, "sgpr_count": 8, "vgpr_count": 8}
    entry |= {"max_flat_workgroup_size": 64, **overrides}
    lines = [f"    .{key}: {value}" for key, value in entry.items()] + ["    .args:"]
    lines += [f"      - {{.offset: {offset}, .size: {size}, .value_kind: by_value}}" for offset, size in arguments]
    header = [".amdgpu_metadata", "---", "amdhsa.version: [1, 2]", "amdhsa.kernels:", "  -"]
    return "\n".join([*header, *lines, "...", ".end_amdgpu_metadata\n"])


def get_diagnostics(source, target, **options):
    try:
        diagnostics = assemble(source, target, **options).diagnostics
    except AssemblyError as error:
        diagnostics = error.diagnostics
    return [(diagnostic.severity, diagnostic.code, diagnostic.location.text.strip()) for diagnostic in diagnostics]
