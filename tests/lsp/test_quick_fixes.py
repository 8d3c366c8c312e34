"""Code actions give the edits of `check --fix`."""

import pytest

from amdgpu_core import fix

LOAD, USE = "global_load_dword v1, v0, s[0:1]", "v_mov_b32 v2, v1"
TWO_HAZARDS = f"{LOAD}\r\nnext: {USE} ; \U0001f600\r\nds_read_b32 v3, v0\r\n\tv_mov_b32 v4, v3\r\ns_endpgm"


def list_actions(editor, line, name="main.s"):
    position = {"line": line, "character": 0}
    return editor.send_request(
        "codeAction", name, range={"start": position, "end": position}, context={"diagnostics": []}
    )


def resolve_changes(editor, action):
    return editor.client.send_request("codeAction/resolve", **action)["edit"]["changes"]


def apply_edits(text, edits):
    lines = text.splitlines(keepends=True)
    for edit in reversed(edits):
        lines[edit["range"]["start"]["line"] : edit["range"]["end"]["line"]] = [edit["newText"]]
    return "".join(lines)


def test_one_hazard_or_all_are_fixed(editor):
    assert len(editor.open_document(TWO_HAZARDS)) == 2
    assert list_actions(editor, 0) == []
    single, fix_all = list_actions(editor, 3)
    assert (single["title"], fix_all["title"]) == ("Fix with s_waitcnt lgkmcnt(0)", "Fix all hazards")
    (edits,) = resolve_changes(editor, single).values()
    assert apply_edits(TWO_HAZARDS, edits) == TWO_HAZARDS.replace("\tv_mov", "\ts_waitcnt lgkmcnt(0)\r\n\tv_mov")
    (edits,) = resolve_changes(editor, fix_all).values()
    assert apply_edits(TWO_HAZARDS, edits) == fix(TWO_HAZARDS, "gfx90a").source != TWO_HAZARDS


def test_fix_at_a_macro_call_edits_the_include_and_writes_no_file(editor):
    include = f'# 7 "other.h"\n.macro copy\n{LOAD}\n{USE}\n.endm\n'
    (editor.directory / "a.inc").write_text(include)
    editor.open_document('.include "a.inc"\ncopy\ns_endpgm\n')
    (action,) = list_actions(editor, 1)
    edits = resolve_changes(editor, action)[editor.get_uri("a.inc")]
    assert apply_edits(include, edits) == include.replace(USE, f"s_waitcnt vmcnt(0)\n{USE}")
    assert (editor.directory / "a.inc").read_text() == include


def test_action_for_an_earlier_version_is_rejected(editor):
    editor.open_document(TWO_HAZARDS)
    action = list_actions(editor, 1)[0]
    editor.send_edit((0, 0), (0, 0), "\n")
    with pytest.raises(RuntimeError, match="-32801"):
        resolve_changes(editor, action)


def test_fix_that_cannot_be_inserted_is_an_error(editor):
    editor.open_document(f"s_cbranch_scc0 3\n{LOAD}\n{USE}\ns_endpgm\n")
    with pytest.raises(RuntimeError, match="no line can be inserted"):
        resolve_changes(editor, list_actions(editor, 2)[0])
