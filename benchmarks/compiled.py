"""Compiler output: clang's assembly for random OpenCL kernels that call libclc."""

import re

from . import tools

LIBCLC = "/usr/lib/clc/amdgcn-amd-amdhsa.bc"
_FLOAT_TYPES = ("float", "float2", "float4", "double", "double2", "half2")
_UNARY = ("acos", "asinh", "atan", "cbrt", "cos", "cosh", "erf", "exp", "expm1", "log", "log1p", "sin", "tan", "tanh")
_BINARY = ("pow", "atan2", "hypot", "fmod", "fdim", "remainder", "fmax")
_INTEGER_TYPES = ("uchar", "short", "int", "uint", "long")
_INTEGER_FUNCTIONS = ("rotate", "mul_hi", "add_sat", "sub_sat", "hadd")


def _generate_math_kernel(rng, name):
    float_type, (inner, outer) = rng.choice(_FLOAT_TYPES), rng.sample(_UNARY, 2)
    return f"""
kernel void {name}(global {float_type} *out, global const {float_type} *in, int steps) {{
  size_t id = get_global_id(0);
  {float_type} p = out[id], q = in[id + {rng.randrange(500)}];
  for (int step = 0; step < steps; step++) {{
    p = {inner}(p) * {rng.choice(_BINARY)}(q, in[step]) + ({float_type}){rng.random():.4f}f;
    q = {outer}(q - p);
  }}
  out[id] = p * q;
}}"""


def _generate_histogram_kernel(rng, name):
    integer_type, bin_count = rng.choice(_INTEGER_TYPES), rng.choice([64, 128, 256])
    return f"""
kernel void {name}(global {integer_type} *in, global int *out, int steps) {{
  local {integer_type} shared[{bin_count}];
  {integer_type} spilled[{bin_count}];
  size_t id = get_local_id(0);
  for (int step = 0; step < steps; step++)
    spilled[step] = {rng.choice(_INTEGER_FUNCTIONS)}(in[id + step], in[step * {rng.randrange(2, 99)}]);
  shared[id] = spilled[in[id] & {bin_count - 1}] % in[steps];
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_{rng.choice(["add", "min", "or"])}(out, clz(shared[id ^ {rng.randrange(1, 64)}]));
}}"""


def compile_kernels(rng, target, kernel_count, flags=()):
    source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable"
    source += "".join(
        (_generate_histogram_kernel if index % 4 == 3 else _generate_math_kernel)(rng, f"kernel_{index}")
        for index in range(kernel_count)
    )
    library_flags = ["-nogpulib", "-Xclang", "-mlink-builtin-bitcode", "-Xclang", LIBCLC]
    command = [tools.CLANG, "-x", "cl", "-target", tools.TRIPLE, f"-mcpu={target}", "-O2", *flags, *library_flags]
    return tools.run_command([*command, "-S", "-", "-o", "-"], source)


def compile_debug_kernels(rng, target, kernel_count):
    return compile_kernels(rng, target, kernel_count, ["-g"])


def duplicate_functions(source, count):
    """Return a module with `count` renamed copies of each function, which is much cheaper than compiling them."""
    head, code, metadata_header, kernels, tail = re.fullmatch(
        r"(.*?)(\t\.text\n.*)(\t\.amdgpu_metadata\n.*?amdhsa\.kernels:\n)(.*?\n)(amdhsa\..*)", source, re.S
    ).groups()
    defined = set(re.findall(r"^([\w.$]+):", code, re.M))
    # The odd tokens are names. A function's name is also the prefix of its descriptor and its register counts.
    code_tokens, metadata_tokens = (re.split(r"((?:\.L|\b)[A-Za-z_][\w$]*)", text) for text in (code, kernels))

    def generate_copies(tokens):
        name_indices = [index for index in range(1, len(tokens), 2) if tokens[index] in defined]
        for copy_index in range(count):
            renamed = tokens.copy()
            for index in name_indices:
                renamed[index] += f"_{copy_index}"
            yield "".join(renamed)

    return "".join([head, *generate_copies(code_tokens), metadata_header, *generate_copies(metadata_tokens), tail])
