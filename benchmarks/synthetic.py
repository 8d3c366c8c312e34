"""Synthetic sources: in the styles of kernel generators and of hand-written code, and worst cases for the caches.

Each generator takes a random number generator, a target and a size, which is approximately the instruction count.
"""


def _get_major_version(target):
    return int(target[3:-2])


def _format_function(lines):
    body = "\n".join(lines)
    return f".text\n.globl main\n.p2align 8\n.type main,@function\nmain:\n{body}\ns_endpgm\n.size main, .-main\n"


def _choose_registers(rng, width, file="v", limit=256, step=2):
    first = rng.randrange(0, limit - width + 1, step)
    return f"{file}[{first}:{first + width - 1}]"


def _generate_distinct_lines(size, generate_line):
    lines = {}
    while len(lines) < size:
        lines[generate_line()] = None
    return _format_function(lines)


def _format_load_wait(target, count):
    return f"s_wait_loadcnt {count}" if _get_major_version(target) >= 12 else f"s_waitcnt vmcnt({count})"


def generate_gemm(rng, target, size):
    """A GEMM generator's style: symbolic registers that are periodically reassigned, and a comment on every line."""
    lines = [".set sgprSrdA, 16", ".set sgprAlpha, 40", ".set vgprLocalReadAddr, 250", ".set vgprOffsetA, 251"]
    for block in range(size // 64):
        if block % 8 == 0:
            lines += [f".set vgprValu{matrix}, {2 * rng.randrange(40)}" for matrix in "ABC"]
        lines.append(f"label_Unroll{block}:")
        for step in range(32):
            a, b, c = (f"vgprValu{matrix}+{4 * rng.randrange(32)}" for matrix in "ABC")
            accumulator = f"acc[{4 * step}:{4 * step + 3}]"
            multiply = f"v_fma_f32 v[{c}], v[{a}+1], v[{b}+2], v[{c}]"
            if target.startswith(("gfx94", "gfx95")):
                multiply = f"v_mfma_f32_16x16x16_f16 {accumulator}, v[{a}+0:{a}+0+1], v[{b}+2:{b}+2+1], {accumulator}"
            interleaved = [
                f"ds_read_b64 v[{b}:{b}+1], v[vgprLocalReadAddr] offset:{16 * rng.randrange(4096)}",
                f"buffer_load_dwordx4 v[{a}:{a}+3], v[vgprOffsetA], s[sgprSrdA:sgprSrdA+3], s3 offen"
                f" offset:{16 * rng.randrange(256)}",
                f"v_mul_f32 v[{c}], s[sgprAlpha], v[{c}]",
                f"s_add_u32 s[sgprSrdA+0], s[sgprSrdA+0], {64 * rng.randrange(64)}",
                _format_load_wait(target, rng.randrange(16)),
            ]
            lines += [
                f"/*  mfmaIndex:{step}  */",
                f"{multiply} // left value",
                f"{rng.choice(interleaved):50} // schedule",
            ]
        lines.append(f"s_cbranch_scc1 label_Unroll{max(0, block - rng.randrange(4))}")
    return _format_function(lines)


_MACROS = r"""
.macro reserve name, count=1
  \name = free
  free = free + \count
  .if free > 256
    .error "out of registers"
  .endif
.endm
.macro accumulate sum, pixel, weight
  .if (\sum) % 3 == 0 || .amdgcn.gfx_generation_number < 9
    v_fma_f32 v[\sum], v[\pixel], s[\weight], v[\sum]
  .else
    v_mul_f32 v[\sum], s[\weight], v[\pixel]
  .endif
.endm
.macro filter height, width, pitch=1
again_\@:
  y = 0
  .rept \height
    buffer_load_dword v[pixels + y], v[cursor], s[4:7], s3 offen offset:0 + y * \pitch * 4
    x = 0
    .rept \width
      accumulate sums+y*\width+x, pixels+y, 16+x
      x = x + 1
    .endr
    y = y + 1
  .endr
  .irp other, 1, 2, 3
    v_add_f32 v[sums], v[sums], v[sums + \other]
  .endr
  s_cbranch_scc1 again_\@
.endm"""


def generate_macros(rng, target, size):
    """Hand-written style: nested macros, loops and counters."""
    lines = [_MACROS]
    for call in range(size // 34):
        if call % 4 == 0:
            lines += [f"free = {rng.randrange(150)}", "reserve cursor", "reserve pixels 8", "reserve sums, count=64"]
        lines.append(f"filter {rng.randrange(2, 9)}, {rng.randrange(2, 9)}, pitch={rng.randrange(1, 99)}")
    return _format_function(lines)


def generate_literals(rng, target, size):
    """Distinct lines, each with a random literal or offset."""
    templates = [
        "v_and_b32 v{a}, {bits:#x}, v{b}",
        "v_mul_f32 v{a}, {real:.6f}, v{b}",
        "s_add_u32 s{s}, s{s}, {bits}",
        "ds_write_b32 v{a}, v{b} offset:{wide}",
        "buffer_load_dword v{a}, v{b}, s[8:11], s{s} offen offset:{narrow}",
    ]
    ranges = {"a": 256, "b": 256, "s": 96, "bits": 1 << 32, "wide": 1 << 16, "narrow": 1 << 12}

    def generate_line():
        values = {name: rng.randrange(limit) for name, limit in ranges.items()}
        return rng.choice(templates).format(real=rng.uniform(-999, 999), **values)

    return _generate_distinct_lines(size, generate_line)


def generate_reassignments(rng, target, size):
    """Each instruction uses a symbol that the line before it has changed."""
    lines = [".set a, 0", ".set b, 0", ".set c, 0"]
    for _ in range(size):
        lines.append(f".set {rng.choice('abc')}, ({rng.choice('abc')} + {rng.randrange(999)}) % 240")
        lines.append(f"v_fma_f32 v[a+{rng.randrange(16)}], v[b+{rng.randrange(16)}], v[c], v[a]")
    return _format_function(lines)


def generate_image_instructions(rng, target, size):
    """Image instructions with random registers; from gfx10 on, with non-sequential addresses."""

    def generate_line():
        mask, address, dimension = rng.randrange(1, 16), _choose_registers(rng, 2), ""
        if _get_major_version(target) >= 10:
            address, dimension = f"[v{rng.randrange(256)}, v{rng.randrange(256)}]", " dim:SQ_RSRC_IMG_2D"
        resource, sampler = (_choose_registers(rng, width, "s", 96, 4) for width in (8, 4))
        operands = f"{_choose_registers(rng, mask.bit_count())}, {address}, {resource}"
        return rng.choice([f"image_load {operands}", f"image_sample {operands}, {sampler}"]) + (
            f" dmask:{mask:#x}{dimension}"
        )

    return _generate_distinct_lines(size, generate_line)


def generate_matrix_instructions(rng, target, size):
    """Matrix instructions with random registers."""
    mnemonic, file, accumulator_width, input_width = {
        9: ("v_mfma_f32_16x16x16f16", "a", 4, 2),
        11: ("v_wmma_f32_16x16x16_f16", "v", 8, 8),
        12: ("v_wmma_f32_16x16x16_f16", "v", 8, 4),
    }[_get_major_version(target)]

    def generate_line():
        accumulator = _choose_registers(rng, accumulator_width, file, limit=128)
        a, b = (f"v[{first}:{first + input_width - 1}]" for first in rng.sample(range(128, 248, 2), 2))
        return f"{mnemonic} {accumulator}, {a}, {b}, {accumulator}"

    return _generate_distinct_lines(size, generate_line)


def generate_dual_instructions(rng, target, size):
    """Dual instructions with random registers. The two components use different register banks."""

    def generate_component(parity):
        operands = ", ".join(f"v{rng.randrange(parity, 256, 2)}" for _ in range(3))
        return f"v_dual_{rng.choice(['mul', 'add', 'sub', 'fmac'])}_f32 {operands}"

    return _generate_distinct_lines(size, lambda: f"{generate_component(0)} :: {generate_component(1)}")


def generate_longs(rng, target, size):
    """Code that is already encoded, as `.long` directives."""
    return _format_function(f".long {rng.getrandbits(32):#010x}" for _ in range(size))


def generate_missing_wait(rng, target, size):
    """One kernel with loads pending across loops and forward branches. Only its last read lacks a wait."""

    def generate_load(register):
        return f"buffer_load_dword v{register}, v0, s[4:7], s3 offen offset:{4 * rng.randrange(1024)}"

    def generate_block(index):
        first, second = rng.sample(range(8, 64), 2)
        additions = [f"v_add_f32 v{rng.randrange(64, 256)}, v{first}, v{rng.randrange(64, 256)}" for _ in range(12)]
        return [
            *(f"loop_{index}:", generate_load(first), generate_load(second), _format_load_wait(target, 1)),
            *(f"s_cbranch_vccz skip_{index}", *additions, f"skip_{index}:", _format_load_wait(target, 0)),
            *(f"v_mul_f32 v1, v{second}, v1", "s_cmp_lt_u32 s8, s9", f"s_cbranch_scc1 loop_{index}"),
        ]

    lines = [line for index in range(size // 20) for line in generate_block(index)]
    return _format_function([*lines, generate_load(2), "v_mov_b32 v3, v2"])


def generate_kernel_block(rng, target, size):
    """An unrolled kernel block, in which each scope reads LDS and accumulates the values."""
    lines = [".kernel kernel, workgroup_size=64", ".lds tile, 4096", ".vreg address", ".vreg sums, 32"]
    lines += ["v_lshlrev_b32 address, 2, workitem_id_x", *(f"v_mov_b32 sums[{index}], 0" for index in range(32))]
    for _ in range(size // 40):
        lines += [".scope", ".vreg values, 8"]
        lines += [f"ds_read_b32 values[{index}], address offset:tile+{4 * rng.randrange(512)}" for index in range(8)]
        for index in range(32):
            lines.append(f"v_fma_f32 sums[{index}], values[{index // 4}], values[{index % 4}], sums[{index}]")
        lines.append(".end_scope")
    return "\n".join([*lines, "s_endpgm", ".end_kernel", ""])
