"""An operand from the text cache must equal the result of parsing its text again."""

import random

import pytest
from helpers import assemble_to_hex, collect_errors

from amdgpu_core import AssemblyError, assemble

PADDING = "; the cache ignores the last 16 bytes of a source\n"


def assemble_around_update(line, update, setup="", target="gfx90a"):
    """Assemble `line` twice to cache its operands, then `update`, then `line` again."""
    return assemble_to_hex(f"{setup}\n{line}\n{line}\n{update}\n{line}\n{PADDING}", target)


@pytest.mark.parametrize(
    ("setup", "line", "update", "expected_before", "expected_after"),
    [
        ("n = 1", "v_mov_b32 v[n+1], 0", "n = 5", "v_mov_b32 v2, 0", "v_mov_b32 v6, 0"),
        ("n = 1", "s_mov_b32 s0, n", ".set n, 7", "s_mov_b32 s0, 1", "s_mov_b32 s0, 7"),
        ("n = 1", "s_mov_b32 s0, -n", "n = n + 1", "s_mov_b32 s0, -1", "s_mov_b32 s0, -2"),
        ("n = 1", "s_mov_b32 s0, max(n, 2)", "n = 3", "s_mov_b32 s0, 2", "s_mov_b32 s0, 3"),
        ("n = 1", "s_waitcnt vmcnt(n)", "n = 2", "s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(2)"),
        ("n = 4", "ds_read_b32 v0, v1 offset:n", "n = 8", "ds_read_b32 v0, v1 offset:4", "ds_read_b32 v0, v1 offset:8"),
        ("n = 100", "s_mov_b32 s0, n+0", "n = later\nlater = 200", "s_mov_b32 s0, 100", "s_mov_b32 s0, 200"),
    ],
)
def test_reassignment_invalidates_cached_operand(setup, line, update, expected_before, expected_after):
    assert assemble_around_update(line, update, setup) == assemble_to_hex(
        f"{expected_before}\n{expected_before}\n{expected_after}"
    )


@pytest.mark.parametrize(
    "operand",
    [
        *("v[n:n+1]", "v[n+2*2-2:n+3]", "v[n-2:n-1]", "a[n+0:n+0+1]", "acc[n:n+1]", "v[n*2:n*2+1]", "v[n+n:n+n+1]"),
        *("v[n+1&0:n+1]", "v[n:m+1]", "v[n:nn+1]", "v[n:5]", "v[4:n+1]", "v[n+m:n+m+1]", "v[n+0<<1:n+1]"),
    ],
)
@pytest.mark.parametrize("value", ["6", "65535", "-2", "1<<32|6", "1.0", "later"])
def test_cached_range_follows_its_base_symbol(operand, value):
    def get_last_line_result(repeat_count):
        setup, line = "n = 4\nm = 4\nnn = 4\n", f"ds_write_b64 v0, {operand}\n"
        source = f"{setup}{line * repeat_count}n = {value}\n{line}{PADDING}"
        code = try_assemble(source)
        return code[-16:] if code else [error.message for error in collect_errors(source)]

    assert get_last_line_result(2) == get_last_line_result(0)


def test_register_counter_update_invalidates_cached_operand():
    actual = assemble_around_update("s_mov_b32 s0, .amdgcn.next_free_vgpr+0", "v_mov_b32 v9, 0")
    assert actual == assemble_to_hex("s_mov_b32 s0, 0\ns_mov_b32 s0, 0\nv_mov_b32 v9, 0\ns_mov_b32 s0, 10")


def test_cached_flag_name_can_be_defined_as_symbol():
    load = "global_load_dword v0, v[0:1], off glc"
    expected = assemble_to_hex(f"{load}\n{load}\ns_mov_b32 s0, 3")
    assert assemble_to_hex(f"{load}\n{load}\nglc = 3\ns_mov_b32 s0, glc\n{PADDING}") == expected


def test_cached_register_warns_when_it_shadows_a_new_symbol():
    program = assemble(f"s_mov_b32 s0, m0\ns_mov_b32 s0, m0\nm0 = 1\ns_mov_b32 s0, m0\n{PADDING}", "gfx90a")
    assert [(diagnostic.code, diagnostic.location.line) for diagnostic in program.diagnostics] == [("hidden-symbol", 4)]


def test_label_references_are_not_cached():
    assert assemble_to_hex(f"1: s_branch 1b\ns_branch 1b\n1: s_branch 1b\n{PADDING}") == "ffff82bffeff82bfffff82bf"


@pytest.mark.parametrize(
    ("cached_line", "extended_line", "equivalent_line"),
    [
        ("s_mov_b32 s0, n ; short", "s_mov_b32 s0, n + 1", "s_mov_b32 s0, 5"),
        ("s_mov_b32 s0, n // short", "s_mov_b32 s0, n / 2", "s_mov_b32 s0, 2"),
        ("s_mov_b32 s0, n /* short */", "s_mov_b32 s0, n /* long */ * 2", "s_mov_b32 s0, 8"),
        ("s_mov_b32 s0, n\t", "s_mov_b32 s0, n\t\t<< 1", "s_mov_b32 s0, 8"),
        ("s_waitcnt vmcnt(1) ", "s_waitcnt vmcnt(1) lgkmcnt(2)", "s_waitcnt 0x271"),
        ("s_waitcnt vmcnt(1) ", "s_waitcnt vmcnt(1) & lgkmcnt(2)", "s_waitcnt 0x271"),
        ("s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(1), lgkmcnt(2)", "s_waitcnt 0x271"),
    ],
)
def test_cached_prefix_does_not_truncate_a_longer_operand(cached_line, extended_line, equivalent_line):
    expected = 2 * assemble_to_hex(f"n = 4\n{cached_line}") + assemble_to_hex(equivalent_line)
    assert assemble_to_hex(f"n = 4\n{cached_line}\n{cached_line}\n{extended_line}\n{PADDING}") == expected


def test_error_in_cached_operand_has_the_current_location():
    line = "buffer_load_dword v0, off, s[0:3], 0 offset:4100"
    errors = collect_errors(f"{line}\n  {line}\n{PADDING}")
    assert [error.location[1:4] for error in errors] == [(1, 38, 11), (2, 40, 11)]


@pytest.mark.parametrize("length", [*range(1, 42), 127, 128, 129, 300])
def test_names_that_differ_in_one_character_do_not_collide(length):
    names = ["x" * length] + ["x" * index + "y" + "x" * (length - index - 1) for index in range(length)]
    definitions = "".join(f"{name} = {value}\n" for value, name in enumerate(names))
    uses = "".join(f"s_movk_i32 s0, {name}\n" for name in names)
    expected = assemble_to_hex("".join(f"s_movk_i32 s0, {value}\n" for value in range(len(names))))
    assert assemble_to_hex(definitions + 2 * uses + PADDING) == 2 * expected


SYMBOLS = ["n", "glc", "off", "vmcnt", "a_symbol_with_a_long_name"]
VALUES = ["1", "-1", "1.0", "0x41", "vcc_lo", "v1", "-v1", "|v1|", "v[{}]", "s[{}+1]", "{}", "{} + 1", "{}*2", "-{}"]
LINES = [
    "v_add_f32 v0,{gap}{value},{gap}v2",
    "v_add_f32 v0 {value} v2",
    "v_mov_b32 v0, {value}{gap}",
    "global_load_dword v0, v[0:1], off offset:{value}{gap}glc",
    "global_load_dword v0, v[0:1], off{gap}glc{gap}",
    "s_waitcnt vmcnt({value}){gap}",
    "s_waitcnt vmcnt({value}){gap}lgkmcnt(0)",
]


def try_assemble(source):
    try:
        return assemble_to_hex(source)
    except AssemblyError:
        return None


@pytest.mark.parametrize("seed", range(4))
def test_random_lines_assemble_as_they_do_in_isolation(seed):
    rng = random.Random(seed)
    values, source, expected, error_lines = {"n": 1}, ["n = 1"], "", []
    for _ in range(400):
        if rng.random() < 0.05:
            symbol = rng.choice(SYMBOLS)
            values[symbol] = rng.randrange(8)
            source.append(f"{symbol} = {values[symbol]}")
        value = rng.choice(VALUES).format(rng.choice(list(values)))
        line = rng.choice(LINES).format(value=value, gap=rng.choice([" ", " ", "  ", "\t", " /* gap */ "]))
        isolated_code = try_assemble("".join(f"{name} = {constant}\n" for name, constant in values.items()) + line)
        source.append(line)
        if isolated_code is None:
            error_lines.append(len(source))
        expected += isolated_code or ""
    assert sorted({error.location.line for error in collect_errors("\n".join([*source, PADDING]))}) == error_lines
    valid_lines = [line for line_number, line in enumerate(source, 1) if line_number not in error_lines]
    assert assemble_to_hex("\n".join([*valid_lines, PADDING])) == expected


def test_operands_stay_correct_when_frequent_assignments_suspend_caching():
    lines = [f"n = {value}\n" + "v_mov_b32 v[n+1], 0\n" * (1 if value < 90 else 40) for value in range(95)]
    expected_lines = [f"v_mov_b32 v{value + 1}, 0\n" * (1 if value < 90 else 40) for value in range(95)]
    assert assemble_to_hex("".join(lines) + PADDING) == assemble_to_hex("".join(expected_lines))
