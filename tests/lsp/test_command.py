"""`amdgpu lsp` as a process: its environment, its client's capabilities and its plugins."""

import os
import subprocess
import sys

import pytest

PLUGIN = """
from amdgpu_core.plugin import Derived, hookimpl

print("text from a plugin")

@hookimpl
def amdgpu_targets():
    return [Derived("gfx9ff", "gfx90a", 0xFE)]

@hookimpl
def amdgpu_functions(target):
    return {"exhaust_memory": lambda _: len(bytes(3 << 30))}
"""


def test_missing_extra_is_explained():
    script = "import sys; sys.modules['pygls'] = None; import runpy; runpy.run_module('amdgpu_core', None, '__main__')"
    result = subprocess.run([sys.executable, "-c", script, "lsp"], input="", capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (1, "")
    assert "pip install '.[lsp]'" in result.stderr


def test_session_with_a_plugin_and_other_capabilities(start_editor, tmp_path, tmp_path_factory):
    site, cache = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("cache")
    (site / "my_plugin.py").write_text(PLUGIN)
    (site / "my_plugin-1.dist-info").mkdir()
    (site / "my_plugin-1.dist-info/METADATA").write_text("Name: my_plugin\nVersion: 1\n")
    (site / "my_plugin-1.dist-info/entry_points.txt").write_text("[amdgpu.plugins.v1]\nmy_plugin = my_plugin\n")
    (tmp_path / "pickle.py").write_text("open('imported', 'w')")
    editor = start_editor(
        os.environ | {"PYTHONPATH": str(site), "AMDGPU_CACHE_DIR": str(cache)},
        rootUri=tmp_path.as_uri(),
        capabilities={"general": {"positionEncodings": ["utf-8"]}, "workspace": {"configuration": True}},
    )
    request = editor.client.wait_for_message(lambda message: message.get("method") == "workspace/configuration")
    editor.client.send_message(id=request["id"], result=[{"target": "gfx9ff"}])
    editor.send_open("main.s", "ds_read_b32 v1, v0\n/* \u00e9 */ v_mov_b32 v2, v1\ns_endpgm\n")
    while (diagnostics := editor.wait_for_diagnostics())[0]["code"] == "target":
        assert len(editor.client.notifications) == 2  # The settings may be applied after the first analysis.
    assert (diagnostics[0]["code"], diagnostics[0]["range"]["start"]) == ("wait-counter", {"line": 1, "character": 9})
    assert "ds_read_b32 vdst" in editor.request_at("signatureHelp", "b32 |v1")["signatures"][0]["label"]
    # This client cannot resolve an action, so the edit is part of it.
    (action,) = editor.send_request("codeAction", range=diagnostics[0]["range"], context={"diagnostics": diagnostics})
    assert action["diagnostics"] == diagnostics and list(action["edit"]["changes"]) == [editor.get_uri("main.s")]
    editor.send_open("large.s", '.amdgcn_target "amdgcn-amd-amdhsa--gfx9ff"\n.long exhaust_memory(0)\n')
    assert editor.wait_for_diagnostics("large.s")[0]["message"] == "the analysis needs more than 2 GiB of memory"
    assert [path.name for path in (*tmp_path.iterdir(), *cache.iterdir())] == ["pickle.py"]


@pytest.mark.parametrize("params", [{}, {"textDocument": {"uri": "a"}, "position": {"line": -1, "character": 0}}])
def test_malformed_request_gets_an_error_response(editor, params):
    with pytest.raises(RuntimeError, match=r"-32602.*the params of textDocument/hover are invalid"):
        editor.client.send_request("textDocument/hover", **params)


@pytest.mark.parametrize("header", [b"content-length: %d\r\n\r\n", b"Content-Length:%d\n\n"])
def test_other_spellings_of_the_length_header(editor, header):
    body = b'{"jsonrpc": "2.0", "id": "header", "method": "unknown", "params": {}}'
    editor.client.process.stdin.write(header % len(body) + body)
    editor.client.process.stdin.flush()
    assert editor.client.wait_for_message(lambda message: message.get("id") == "header")["error"]["code"] == -32601


@pytest.mark.parametrize("uri", ["file://[host/k.s", "file:///\ud800.s"])
def test_document_with_a_malformed_uri_is_checked(editor, uri):
    assert [item["code"] for item in editor.open_document("v_unknown v0", uri)] == ["mnemonic"]
