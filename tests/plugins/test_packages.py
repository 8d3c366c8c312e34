"""Plugins as distributions: built and installed by pip, and found through their entry points."""

import json
import re
import shutil
import subprocess
import sys
import textwrap

import pytest
from helpers import PROJECT_ROOT, assemble_to_hex, run_amdgpu

TINY_EXAMPLE = PROJECT_ROOT / "examples/tutorial_plugin"
DERIVED_EXAMPLE = PROJECT_ROOT / "examples/derived_plugin"
TUTORIAL = (PROJECT_ROOT / "docs/plugin-tutorial.md").read_text()


def run_python(*arguments, cwd):
    result = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, cwd=cwd, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def install_project(project_directory, site_packages):
    """The build uses this environment's setuptools, so nothing is downloaded."""
    flags = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    run_python("-m", "pip", "install", *flags, "--target", site_packages, project_directory, cwd=site_packages)


def install_and_test(project_directory, site_packages):
    install_project(project_directory, site_packages)
    run_project_tests(project_directory, site_packages)


def run_project_tests(project_directory, site_packages):
    assert " passed" in run_python(
        "-m", "pytest", "-q", "-p", "no:cacheprovider", project_directory / "tests", cwd=site_packages
    )


def get_target_entry(name):
    return next(row for row in json.loads(run_amdgpu("targets", "--json").stdout) if row["name"] == name)


def test_generated_plugin_installs_and_passes_its_tests(site_packages, tmp_path):
    result = run_amdgpu("plugin", "new", tmp_path / "mine", "--target", "my-gpu", "--extends", "gfx90a:xnack-")
    assert result.returncode == 0, result.stderr
    install_and_test(tmp_path / "mine", site_packages)
    assert get_target_entry("my-gpu").items() >= {"extends": "gfx90a", "distribution": "amdgpu-my-gpu-plugin"}.items()
    listing = run_amdgpu("asm", "-t", "my-gpu", stdin="v_example_f32 v0, v1, v2, v3\nv_mov_b32 v0, 1")
    assert "0x01,0x05,0x0e,0x04]" in listing.stdout and "[0x81,0x02,0x00,0x7e]" in listing.stdout


@pytest.mark.parametrize(
    ("target", "extends", "message"),
    [
        ("../x", "gfx900", "is not a valid target name"),
        ("fiji", "gfx900", "already defines the target fiji"),
        ("mine", "gfx99", "unknown target 'gfx99'"),
    ],
)
def test_plugin_new_with_invalid_arguments_writes_nothing(tmp_path, target, extends, message):
    result = run_amdgpu("plugin", "new", tmp_path / "mine", "--target", target, "--extends", extends)
    assert (result.returncode, list(tmp_path.iterdir())) == (2, [])
    assert message in result.stderr


def test_plugin_new_does_not_modify_a_non_empty_directory(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    result = run_amdgpu("plugin", "new", tmp_path, "--target", "mine", "--extends", "gfx900")
    assert "is not empty" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def run_tutorial_commands(target_prefix, example_directory):
    commands = re.findall(r"^\$ (?:echo '(.*)' \| )?amdgpu (.*)\n((?:[^$`].*\n)*)", TUTORIAL, re.M)
    commands = [command for command in commands if f"--target {target_prefix}" in command[1]]
    assert commands
    for stdin, arguments, expected_output in commands:
        result = run_amdgpu(*arguments.split(), stdin=stdin, cwd=example_directory)
        assert (result.stdout + result.stderr).split() == expected_output.split()


def test_tiny_example_produces_the_documented_output(site_packages, tmp_path):
    install_and_test(shutil.copytree(TINY_EXAMPLE, tmp_path / "tiny"), site_packages)
    assert get_target_entry("tiny2")["plugin"] == "tiny"
    assert assemble_to_hex("copy r1, r2\nwait stores(3)", "tiny1") == "021000803f000003"
    run_tutorial_commands("tiny", TINY_EXAMPLE)


def test_derived_example_works_with_the_bundled_and_the_separately_installed_base(site_packages, tmp_path):
    project_directory = shutil.copytree(DERIVED_EXAMPLE, tmp_path / "acme")
    install_and_test(project_directory, site_packages)
    assert get_target_entry("gfx1100")["distribution"] == "amdgpu-asm"
    run_tutorial_commands("acme", DERIVED_EXAMPLE)
    install_project(shutil.copytree(PROJECT_ROOT / "plugins/gfx11", tmp_path / "gfx11"), site_packages)
    assert get_target_entry("gfx1100")["distribution"] == "amdgpu-asm-gfx11"
    run_project_tests(project_directory, site_packages)


def test_tutorial_listings_match_the_example_files():
    paths = [*TINY_EXAMPLE.rglob("*"), *DERIVED_EXAMPLE.rglob("*")]
    example = "".join(path.read_text() for path in paths if path.suffix in (".py", ".toml", ".s"))
    blocks = re.findall(r"```(?:python|toml|asm)\n(.*?)```", TUTORIAL, re.S)
    assert blocks
    assert [block for block in blocks if textwrap.dedent(block) not in example] == []


def test_each_generation_has_a_copy_of_the_licence():
    """A distribution can take a licence file only from its own directory."""
    copies = {(project.parent / "LICENSE").read_text() for project in PROJECT_ROOT.glob("plugins/*/pyproject.toml")}
    assert copies == {(PROJECT_ROOT / "LICENSE").read_text()}


def test_targets_shows_aliases_waves_features_and_plugins():
    rows = {line.split()[0]: line.split()[1:] for line in run_amdgpu("targets").stdout.splitlines()}
    assert rows["gfx803"][:3] == ["gfx8_9", "64", "fiji,polaris10,polaris11"]
    assert rows["gfx1010"][:2] == ["gfx10", "32,64"]
    assert {"xnack+/-", "gfx90a-insts"} <= set(rows["gfx90a"])


def test_exception_in_operand_class_names_the_plugin(install_plugin):
    install_plugin(
        "bad",
        """
        class Broken(Operand):
            def encode(self, argument):
                return argument.missing

        amdgpu_operands = hookimpl(lambda target: lambda operand: Broken())
        """,
    )
    result = run_amdgpu("asm", "-t", "gfx900", stdin="s_nop 0")
    assert result.returncode == 1
    assert re.fullmatch(
        r".*error: plugin bad \(from bad-plugin-dist\) failed at .*:5: AttributeError.*\n", result.stderr
    )
