"""The examples and option lists of commands.md and builds.md match the commands."""

import re
import shutil

import pytest
import typer
from doc_examples import run_examples
from helpers import PROJECT_ROOT

from amdgpu_core.cli import main
from amdgpu_core.cli.compat import clang_flags, mc

TOOLS = {"make": "make", "ninja": "ninja", "CMake": "cmake", "Debug information": "llvm-dwarfdump-22"}
PAGES = {page: (PROJECT_ROOT / "docs" / page).read_text() for page in ("commands.md", "builds.md")}


@pytest.mark.parametrize(
    ("page", "section"), [(page, section) for page in PAGES for section in re.findall("^## (.*)", PAGES[page], re.M)]
)
def test_examples_run(page, section, tmp_path):
    if section in TOOLS and not shutil.which(TOOLS[section]):
        pytest.skip(f"{TOOLS[section]} is not installed")
    assert run_examples(page, tmp_path, section)


def test_example_with_wrong_output_fails(tmp_path):
    (tmp_path / "page.md").write_text("```console\n$ echo one\ntwo\n```\n")
    with pytest.raises(AssertionError):
        run_examples(tmp_path / "page.md", tmp_path)


def test_every_command_and_option_is_documented():
    asm = typer.main.get_command(main.build_application()).commands["asm"]
    options = {
        "asm": [flag for parameter in asm.params for flag in parameter.opts if flag.startswith("-")],
        "mc": [f"-{name}" for name in (*mc._VALUE_OPTIONS, *mc._SWITCHES)],
        "cc": [flag.rstrip("=") for flag in (*clang_flags._VALUE_FLAGS, *clang_flags._FORWARDED_FLAGS)],
    }
    for command, flags in options.items():
        text = PAGES["commands.md"].split(f"## amdgpu {command}\n")[1].split("\n## ")[0]
        assert [flag for flag in flags if flag not in text] == []
    commands = (*main.COMMANDS, *main.COMPAT_COMMANDS)
    assert [name for name in commands if f"[`amdgpu {name}`]" not in PAGES["commands.md"]] == []
