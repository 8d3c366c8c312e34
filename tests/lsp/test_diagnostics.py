"""Diagnostics for buffers and includes, settings, and recovery from bad input."""

import json

import pytest

HAZARD = "global_load_dword v1, v0, s[0:1]\nv_mov_b32 v2, v1\ns_endpgm\n"
ENDLESS = ".macro grow n\n.if \\n\ngrow \\n-1\ngrow \\n-1\n.endif\n.endm\ngrow 60\n"


def get_span(item):
    start, end = item["range"]["start"], item["range"]["end"]
    return start["line"], start["character"], end["character"]


def list_codes(diagnostics):
    return [(item["code"], item["range"]["start"]["line"]) for item in diagnostics]


def test_edit_corrects_an_error(editor):
    (error,) = editor.open_document("s_nop 0\n  s_nopp 0\ns_endpgm\n")
    assert (error["code"], error["severity"], get_span(error)) == ("mnemonic", 1, (1, 2, 8))
    assert "did you mean s_nop" in error["message"]
    editor.send_edit((1, 7), (1, 8), "")
    assert editor.wait_for_diagnostics() == []
    assert list(editor.directory.iterdir()) == []


def test_hazard_has_its_cause_as_related_information(editor):
    (hazard,) = editor.open_document(HAZARD)
    (cause,) = hazard["relatedInformation"]
    assert (hazard["code"], get_span(hazard)) == ("wait-counter", (1, 0, 16))
    assert (cause["location"]["uri"], get_span(cause["location"])) == (editor.get_uri("main.s"), (0, 0, 32))


@pytest.mark.parametrize(
    ("text", "expected_span"),
    [
        ("/* \U0001f600\u00e9 */ v_mov_b32 v0, v999", (0, 24, 28)),
        ("\ufeffv_mov_b32 v0, v999", (0, 15, 19)),
        ("s_nop 0\r\ns_nop 0\rv_mov_b32 v0, v999\r\n", (2, 14, 18)),
        ("; \f \u2028 \x85 \ud800\nv_mov_b32 v0, v999\n", (1, 14, 18)),
        ('# 100 "other.S"\nv_mov_b32 v0, v999\n', (1, 14, 18)),
    ],
)
def test_positions_are_physical_lines_and_utf16_units(editor, text, expected_span):
    (error,) = editor.open_document(text)
    assert get_span(error) == expected_span
    line, start, end = expected_span
    editor.send_edit((line, start), (line, end), "v1\ns_endpgm")
    assert editor.wait_for_diagnostics() == []


@pytest.mark.parametrize("uri", ["untitled:Untitled-1", "git:/a/b.s?ref=HEAD", "file:///missing/a%20b%00.s"])
def test_uri_without_a_file_is_checked(editor, uri):
    assert list_codes(editor.open_document(HAZARD, uri)) == [("wait-counter", 1)]


def test_error_in_a_macro_is_also_at_its_call(editor):
    in_body, at_call = editor.open_document(".macro clear r\n  v_mov_b32 \\r, 0\n.endm\nclear v0\nclear v999\n")
    assert (get_span(in_body), get_span(at_call)) == ((1, 2, 17), (4, 0, 5))
    assert at_call["message"].startswith("in macro clear: ")


def test_unsaved_include_replaces_its_file(editor):
    (editor.directory / "lib").mkdir()
    (editor.directory / "lib/a.inc").write_bytes(b"\xef\xbb\xbfv_mov_b32 v[BASE], v999\r\n")
    editor.send_open("main.s", 'BASE = 1\n.include "lib/../lib/a.inc"\ns_endpgm\n')
    assert [get_span(item) for item in editor.wait_for_diagnostics("lib/a.inc")] == [(0, 19, 23)]
    assert list_codes(editor.wait_for_diagnostics()) == [("unsupported", 1)]
    assert editor.open_document("v_mov_b32 v[BASE], v9\n", "lib/a.inc") == []
    assert editor.wait_for_diagnostics() == []
    editor.close_document("lib/a.inc")
    assert list_codes(editor.wait_for_diagnostics("lib/a.inc")) == [("unsupported", 0)]
    editor.close_document("main.s")
    assert editor.wait_for_diagnostics("lib/a.inc") == []


def test_include_is_checked_alone_only_while_no_open_file_includes_it(editor):
    assert editor.open_document("v_mov_b32 v[BASE], 0\ns_endpgm\n", "new.inc") != []
    editor.send_open("main.s", 'BASE = 1\n.include "new.inc"\n')
    assert editor.wait_for_diagnostics("new.inc") == []
    editor.send_edit((1, 0), (2, 0), "s_endpgm\n")
    assert editor.wait_for_diagnostics("new.inc") != []


def test_files_that_include_each_other_are_reported(editor):
    assert list_codes(editor.open_document('.include "a.inc"\n')) == [("file", 0)]
    editor.send_open("a.inc", '.include "main.s"\n')
    assert list_codes(editor.wait_for_diagnostics())[0] == ("limit", 0)


def test_settings_give_target_includes_and_defines(editor):
    (editor.directory / "include").mkdir()
    (editor.directory / "include/a.inc").write_text("v_mov_b32 v[BASE], 0\n")
    editor.configure_server()
    missing_file, missing_target = editor.open_document('.include "a.inc"\ns_endpgm\n')
    assert "`includeDirectories`" in missing_file["message"] and "`target`" in missing_target["message"]
    editor.configure_server(target="gfx90a", includeDirectories=["include"], defines={"BASE": 4})
    assert editor.wait_for_diagnostics() == []


def test_target_of_the_source_overrides_the_setting(editor):
    assert editor.open_document('.amdgcn_target "amdgcn-amd-amdhsa--gfx803"\nv_mac_f16 v0, v1, v2\ns_endpgm\n') == []


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"target": "gfx1"}, "gfx1"),
        ({"includeDirectory": ["a"]}, "did you mean includeDirectories"),
        ({"includeDirectories": "a"}, "must be a list of strings"),
        ({"defines": {"A": "b"}}, "defines"),
        ({"timeout": 0}, "from 1 to 3600"),
    ],
)
def test_invalid_settings_are_reported_and_ignored(editor, settings, expected):
    editor.configure_server(**settings)
    assert editor.open_document("s_endpgm\n") == []
    (message,) = [item["params"]["message"] for item in editor.client.notifications if "show" in item["method"]]
    assert expected in message
    editor.client.notifications.clear()


def test_preprocessor_is_not_run(editor):
    assert list_codes(editor.open_document("#define R v0\nv_mov_b32 R, 0\n", "a.S")) == [("preprocessor", 0)]
    assert list_codes(editor.open_document(HAZARD, "b.S")) == [("wait-counter", 1)]


def test_number_of_diagnostics_is_limited(editor):
    diagnostics = editor.open_document("1\n" * 1101)
    assert len(diagnostics) == 1001 and diagnostics[-1]["message"].startswith("101 more diagnostics")


def test_stale_versions_are_not_published(editor):
    editor.open_document("s_endpgm\n")
    changes = [("s_nopp 0\n" * 200, 0), *[("s_nop 0\n", 0)] * 20, ("", 220)]
    for text, end_line in changes:
        editor.send_edit((0, 0), (end_line, 0), text)
    assert editor.wait_for_diagnostics() == []
    assert len(editor.client.notifications) < len(changes)


def test_unbounded_expansion_times_out_and_is_killed_when_stale(editor):
    editor.configure_server(target="gfx90a", timeout=1)
    editor.send_open("main.s", ENDLESS)
    assert [item["name"] for item in editor.send_request("documentSymbol")] == ["grow"]
    assert list_codes(editor.wait_for_diagnostics())[-1][0] == "limit"
    editor.configure_server(target="gfx90a", timeout=3600)
    editor.send_request("documentSymbol")
    editor.send_edit((6, 0), (7, 0), HAZARD)
    assert list_codes(editor.wait_for_diagnostics()) == [("wait-counter", 7)]


def test_edit_that_is_not_utf8_is_applied(editor):
    editor.open_document("s_endpgm\n")
    params = {"textDocument": {"uri": editor.get_uri("main.s"), "version": 1}, "contentChanges": [{"text": "; @\nbad"}]}
    message = {"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params}
    editor.client.send_body(json.dumps(message).encode().replace(b"; @", b"; \xe9"))
    assert list_codes(editor.wait_for_diagnostics()) == [("mnemonic", 1)]


def test_malformed_messages_do_not_crash_the_server(editor):
    editor.client.send_body(b"{not json")
    editor.client.send_notification("textDocument/didOpen", textDocument=5)
    editor.client.edit_document("file:///never/opened.s", 2, (0, 0), (0, 0), "x")
    with pytest.raises(RuntimeError, match="is not open"):
        editor.send_request("documentSymbol")
    assert editor.open_document("\x7fELF\0\0")[0]["code"]
    editor.send_edit((99, 99), (0, 0), "s_endpgm")
    assert editor.wait_for_diagnostics() == []
    editor.client.notifications.clear()
