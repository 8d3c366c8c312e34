"""The outputs of `amdgpu analyze`."""

import json
import re
import shutil
import subprocess
from base64 import b64encode
from hashlib import sha256
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from helpers import run_amdgpu
from kernel_sources import build_kernel

from amdgpu_core import assemble

HOSTILE_NAME = '</script><!--<img src=x onerror=alert(1)>"];\\N&lt;$data\x1b[2J\n\u202e'
ESCAPED_NAME = HOSTILE_NAME.replace("\x1b", "\\x1b").replace("\n", "\\n").replace("\u202e", "\\u202e")
BODY = "1: global_load_dword v1, v0, s[0:1]\nv_mov_b32 v2, v1\ns_cbranch_scc0 1b"


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    directory, placeholder = tmp_path_factory.mktemp("reports"), "n" * len(HOSTILE_NAME.encode())
    content = assemble(build_kernel(BODY, placeholder, next_free_vgpr=66), "gfx900").to_hsaco()
    (directory / "k.hsaco").write_bytes(content.replace(placeholder.encode(), HOSTILE_NAME.encode()))
    result = run_amdgpu("analyze", "k.hsaco", "--instructions", "--html", "k.html", "--dot", "k.dot", cwd=directory)
    assert (result.returncode, result.stderr) == (0, "")
    (directory / "k.txt").write_text(result.stdout)
    return directory


class ElementCollector(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.elements = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, "text": ""} | dict(attributes))

    def handle_data(self, text):
        if self.elements:
            self.elements[-1]["text"] += text


def test_table(output_directory):
    lines = [" ".join(line.split()) for line in (output_directory / "k.txt").read_text().split("\n")]
    assert lines[0] == f"{ESCAPED_NAME} (gfx900)"
    assert "occupancy 3: allocating 4 fewer VGPRs (at most 64) raises it to 4" in lines
    assert "vgpr 68 3 2 +0x8 v[2:67]" in lines
    assert "+0x0 1 2 2 3 1 valu, 1 vmem, 1 branch" in lines
    assert any("s_cbranch_scc0 65532 ; to +0x0 v[1:67]" in line for line in lines)


def test_page_holds_names_only_as_json_and_loads_nothing(output_directory):
    elements = ElementCollector((output_directory / "k.html").read_text()).elements
    assert not any(item["tag"] == "img" or "src" in item or "href" in item for item in elements)
    data, script = (item["text"].removesuffix("\n") for item in elements if item["tag"] == "script")
    (kernel,) = json.loads(data)["kernels"]
    assert kernel["title"] == f"{ESCAPED_NAME} (gfx900)"
    assert [finding["index"] for finding in kernel["findings"] if finding["severity"] == "error"] == [0, 1]
    (policy,) = (item["content"] for item in elements if "http-equiv" in item)
    assert b64encode(sha256(script.rstrip().encode() + b"\n").digest()).decode() in policy


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_page_search_ignores_letter_case(output_directory):
    find_next = re.search(r"(?ms)^function findNext.*?^}", (output_directory / "k.html").read_text())[0]
    script = f"""
        const kernel = {{ offsets: [0, 4], lines: [0, 0] }}, selectedIndex = 0, formatOffset = String;
        const getText = (index) => ["s_nop 0", "s_getreg_b32 s0, hwreg(HW_REG_MODE)"][index];
        const selectInstruction = (index) => process.stdout.write(String(index));
        ({find_next})("hw_reg_mode");"""
    assert subprocess.check_output(["node", "-e", script], text=True) == "1"


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_shows_names_as_text(output_directory):
    image = ElementTree.fromstring(subprocess.check_output(["dot", "-Tsvg", output_directory / "k.dot"]))
    assert f"{ESCAPED_NAME} (gfx900)" in image.itertext()


def test_graph_has_each_edge_and_escapes_names(output_directory):
    text = (output_directory / "k.dot").read_text()
    assert [line.strip() for line in text.split("\n") if " -> " in line] == ["k0_0 -> k0_0;", "k0_0 -> k0_1;"]
    assert '\\"];\\\\N&amp;lt;$data\\\\x1b[2J\\\\n' in text


def test_json_and_conflicting_outputs(output_directory):
    (kernel,) = json.loads(run_amdgpu("analyze", "k.hsaco", "--json", cwd=output_directory).stdout)
    assert (kernel["name"], kernel["max_live"]["vgpr"], "instructions" in kernel) == (HOSTILE_NAME, 2, False)
    for flags in (["--json", "--dot", "-"], ["--html", "k.hsaco"]):
        assert run_amdgpu("analyze", "k.hsaco", *flags, cwd=output_directory).returncode == 2
