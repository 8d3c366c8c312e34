"""Hover, completion, signature help, navigation and highlighting."""

import re
from itertools import batched

import pytest
from kernel_blocks.helpers import expand_source

from amdgpu_core.asm import directives
from amdgpu_core.lsp.directive_syntax import DIRECTIVE_PARAMETERS
from amdgpu_core.lsp.semantic_tokens import TOKEN_TYPES

SOURCE = """\
.include "lib.inc"
.set size, 16
start: /* \U0001f600 */ s_mov_b32 s0, size ; size
size = size * 2
/* start:
   size = 0 */ s_mov_b32 s1, size
.macro clear first:req, count=size
  v_mov_b32 v[\\first], index
.endm
.irp first, 1, 2
  index = \\first
  clear index
.endr
1: s_cbranch_scc0 1f
1: s_cbranch_scc1 start
global_load_dword v1, v0, s[0:1] offset:SHARED glc
s_endpgm
.if 0
  s_mov_b32 s2, size
.endif
"""


@pytest.fixture
def sample(editor):
    (editor.directory / "lib.inc").write_text("\nSHARED = 8\n")
    assert editor.open_document(SOURCE) == []
    return editor


def get_hover_text(editor, context_text, name="main.s"):
    hover = editor.request_at("hover", context_text, name)
    return hover and hover["contents"]["value"]


def list_starts(locations):
    return [(item["uri"].rpartition("/")[2], *item["range"]["start"].values()) for item in locations]


def list_labels(editor, context_text):
    return {item["label"] for item in editor.request_at("completion", context_text)["items"]}


@pytest.mark.parametrize(
    ("context_text", "expected"),
    [
        ("s0, s|ize", "size = 16 (0x10)\n"),
        ("s1, s|ize", "size = 32 (0x20)\n"),
        ("s|ize = size", "size = 32 (0x20)\n"),
        ("s|ize * 2", "size = 16 (0x10)\n"),
        ("s2, s|ize", "size = 32 (0x20) at the end of the source"),
        ("], in|dex", "index = 1, 2\n"),
        ("scc1 st|art", "start = .text+0x0"),
        ("offset:SH|ARED", "SHARED = 8"),
        ("off|set:", "an integer from -4096 to 4095"),
        ("cl|ear index", ".macro clear first:req, count=size"),
        (".s|et", ".set symbol, value"),
    ],
)
def test_hover_shows_the_value_at_that_line(sample, context_text, expected):
    assert expected in get_hover_text(sample, context_text)


def test_hover_shows_encoding_and_forms(sample):
    text = get_hover_text(sample, "s_m|ov_b32 s1")
    assert "s_mov_b32 s1, 32\nSOP1, 4 bytes: a0 00 81 be" in text and "s_mov_b32 sdst, src0" in text
    assert "v_mov_b32_e32 v1, 1" in get_hover_text(sample, "v_m|ov_b32")
    assert " bytes: " not in get_hover_text(sample, "s_m|ov_b32 s2")
    assert get_hover_text(sample, "; si|ze") is None


def test_hover_works_beside_errors_and_in_includes(editor):
    editor.open_document('N = 3\n.include "a.inc"\nbad\n')
    editor.send_open("a.inc", "s_nop N ; ```\nM = N ; ```\n")
    assert "N = 3" in get_hover_text(editor, "s_nop |N", "a.inc")
    assert "````text\nM = N ; ```\n````" in get_hover_text(editor, "|M", "a.inc")


KERNEL = """\
.kernel copy, workgroup_size=64
  .arg output, ptr
  .arg input, ptr
  .sreg pointers, 4
  .vreg address
  s_load_dwordx4 pointers, kernarg_ptr, output
  v_lshlrev_b32 address, 2, workitem_id_x
  .scope
    .vreg value
    global_load_dword value, address, pointers[2:3]
    global_store_dword address, value, pointers[0:1]
  .end_scope
  .scope
    .vreg value, 2
    v_mov_b32 value[1], input
  .end_scope
  s_endpgm
.end_kernel
"""


def test_kernel_block_has_named_registers(editor):
    assert editor.open_document(KERNEL) == []
    plain_text = expand_source(KERNEL, "gfx90a")
    value, address = re.search(r"global_load_dword (v\d+), (v\d+)", plain_text).groups()
    assert f"value = {value}\n" in get_hover_text(editor, "dword v|alue")
    assert f"address = {address}\n" in get_hover_text(editor, ".vreg a|ddress")
    assert "value = v[" in get_hover_text(editor, "v|alue[1]")
    assert "kernarg_ptr = s[0:1]\n" in get_hover_text(editor, "kernarg|_ptr")
    assert "input = 8\n" in get_hover_text(editor, "], in|put")
    assert f"global_store_dword {address}, {value}" in get_hover_text(editor, "global_st|ore")
    assert list_starts(editor.request_at("definition", "v|alue[1]")) == [("main.s", 13, 10)]
    references = editor.request_at("references", "dword v|alue", context={"includeDeclaration": True})
    assert [line for _, line, _ in list_starts(references)] == [8, 9, 10]
    assert {"workitem_id_x", "pointers"} <= (labels := list_labels(editor, "2, |work")) and "value" not in labels
    (kernel,) = editor.send_request("documentSymbol")
    assert [item["name"] for item in kernel["children"]][2:] == ["pointers", "address", "value", "value"]
    editor.send_edit((0, 12), (0, 12), ", waits=manual")
    assert {item["code"] for item in editor.wait_for_diagnostics()} == {"wait-counter"}


def test_completion_depends_on_the_position_and_the_target(sample):
    mnemonics = list_labels(sample, "  v_|mov_b32")
    assert "v_mfma_f32_4x4x1f32" in mnemonics and "v_dual_mov_b32" not in mnemonics
    assert {"clear"} == list_labels(sample, "cl|ear index")
    assert {"glc", "offset", "vcc", "size", "SHARED", "start"} <= list_labels(sample, "SHARED |glc")
    assert "glc" not in list_labels(sample, "s1, |size")
    assert list_labels(sample, "v[\\|first") == {"first", "count"}
    assert list_labels(sample, "; si|ze") == set()
    item = next(item for item in sample.request_at("completion", ".s|et")["items"] if item["label"] == ".section")
    assert item["textEdit"]["range"]["start"] == {"line": 1, "character": 0}


def test_completion_has_descriptor_settings_and_named_fields(editor):
    editor.open_document("s_waitcnt \n.amdhsa_kernel k\n.amdhsa_a\n")
    assert ".amdhsa_accum_offset" in list_labels(editor, ".amdhsa_a|")
    assert "vmcnt" in list_labels(editor, "s_waitcnt |")


@pytest.mark.parametrize(
    ("context_text", "expected_label", "expected_parameter"),
    [
        ("s1, |size", "s_mov_b32 sdst, src0", "src0"),
        ("v0, s[0:|1]", "global_load_dword vdst, vaddr, saddr [offset]", "saddr"),
        ("SHARED glc|", "global_load_dword vdst", "[glc]"),
        (".set size, |16", ".set symbol, value", "value"),
        ("first, 1, |2", ".irp parameter, value...", "value..."),
        ("clear |index", "clear first, count", "first"),
    ],
)
def test_signature_help_marks_the_active_parameter(sample, context_text, expected_label, expected_parameter):
    result = sample.request_at("signatureHelp", context_text)
    signature = result["signatures"][result["activeSignature"]]
    assert signature["label"].startswith(expected_label)
    assert signature["label"][slice(*signature["parameters"][result["activeParameter"]]["label"])] == expected_parameter


def test_every_directive_has_a_signature():
    names = {name for _, table in directives._load_tables() for name in table}
    assert names - set(DIRECTIVE_PARAMETERS) == set()
    assert {name for name in set(DIRECTIVE_PARAMETERS) - names if not name.startswith(".end_")} == set()


@pytest.mark.parametrize(
    ("context_text", "expected"),
    [
        ("scc1 st|art", [("main.s", 2, 0)]),
        ("s1, s|ize", [("main.s", 3, 0), ("main.s", 1, 5)]),
        ("cl|ear index", [("main.s", 6, 7)]),
        ("v[\\fi|rst", [("main.s", 6, 13)]),
        ("= \\fi|rst", [("main.s", 9, 5)]),
        ("1|f", [("main.s", 14, 0)]),
        (":SH|ARED", [("lib.inc", 1, 0)]),
        ("lib|.inc", [("lib.inc", 0, 0)]),
        ("gl|c", []),
    ],
)
def test_definition(sample, context_text, expected):
    assert list_starts(sample.request_at("definition", context_text)) == expected


@pytest.mark.parametrize(
    ("context_text", "includes_declaration", "expected"),
    [
        ("s1, s|ize", False, [("main.s", *at) for at in [(2, 30), (3, 7), (5, 29), (6, 30), (18, 16)]]),
        ("clear fi|rst", True, [("main.s", 6, 13), ("main.s", 7, 14)]),
        (":SH|ARED", True, [("main.s", 15, 40), ("lib.inc", 1, 0)]),
        ("|1: s_cbranch_scc1", False, [("main.s", 13, 18)]),
    ],
)
def test_references_omit_comments_and_other_scopes(sample, context_text, includes_declaration, expected):
    locations = sample.request_at("references", context_text, context={"includeDeclaration": includes_declaration})
    assert list_starts(locations) == expected


def test_outline_nests_macros_and_omits_metadata(editor):
    metadata = ".amdgpu_metadata\namdhsa.kernels:\n.end_amdgpu_metadata\n"
    editor.open_document(f"a = 1\na = 2\n.macro m\ninner:\n.set x\\@, 1\n.scope\n.endm\n{metadata}b: c:\n")
    outline = editor.send_request("documentSymbol")
    assert [item["name"] for item in outline] == ["a", "m", "b", "c"]
    assert [item["name"] for item in outline[1]["children"]] == ["inner"]


def decode_tokens(data):
    line = character = 0
    for line_delta, character_delta, length, type_index, _ in batched(data, 5, strict=True):
        line, character = line + line_delta, character_delta + (0 if line_delta else character)
        text = SOURCE.split("\n")[line].encode("utf-16-le")[2 * character : 2 * (character + length)]
        yield line, text.decode("utf-16-le"), TOKEN_TYPES[type_index]


def test_semantic_tokens(sample):
    tokens = list(decode_tokens(sample.send_request("semanticTokens/full")["data"]))
    assert [token[1:] for token in tokens if token[0] == 2] == [
        *[("start", "function"), ("/* \U0001f600 */", "comment"), ("s_mov_b32", "keyword")],
        *[("s0", "variable"), ("size", "enumMember"), ("; size", "comment")],
    ]
    expected = [(5, "   size = 0 */", "comment"), (7, "\\first", "parameter"), (11, "clear", "macro")]
    assert {*expected, (15, "glc", "property"), (15, "s", "variable"), (1, "16", "number")} <= set(tokens)
    lines = {"start": {"line": 5, "character": 0}, "end": {"line": 7, "character": 99}}
    in_range = decode_tokens(sample.send_request("semanticTokens/range", range=lines)["data"])
    assert list(in_range) == [token for token in tokens if 5 <= token[0] <= 7]
