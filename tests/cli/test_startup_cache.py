"""The start-up cache is private and disposable, and never changes a result."""

import os
import shutil
import subprocess
import sys

import pytest
from helpers import PROJECT_ROOT
from kernel_blocks.helpers import expand_source

from amdgpu_core import assemble, disassemble
from amdgpu_core.cli.version import is_compiled

requires_compiled = pytest.mark.skipif(not is_compiled(), reason="the uncompiled modules import `typing` for `@final`")

# The minimum age would make every test wait before its new files can be cached.
LAUNCHER = """
import os, sys
from amdgpu_core.cli import entry
from amdgpu_core.support import disk_cache
disk_cache._MIN_AGE_NS = -10**9
exit_process = os._exit
def report_and_exit(status):
    loader = type(getattr(sys.modules.get("probe"), "__loader__", None)).__name__
    print("importlib.metadata" in sys.modules, "pluggy" in sys.modules, loader, file=sys.stderr, flush=True)
    exit_process(status)
os._exit = report_and_exit
entry.start_amdgpu()
"""
PLUGIN = """
from amdgpu_core.plugin import hookimpl

@hookimpl
def amdgpu_symbols(target):
    return {{"VALUE": {}}}
"""
DATA_PLUGIN = """
from pathlib import Path
from amdgpu_core.plugin import hookimpl

@hookimpl
def amdgpu_symbols(target):
    return {"VALUE": int((Path(__file__).parent / "data/value.txt").read_text())}
"""
COLD, WARM = ("True", "True", "SourceFileLoader"), ("False", "False", "NoneType")


class Installation:
    def __init__(self, directory):
        self.site, self.cache = directory / "site", directory / "cache"
        self.metadata = self.site / "probe-1.dist-info"
        self.metadata.mkdir(parents=True)
        (self.site / "probe.py").write_text(PLUGIN.format(1))
        (self.metadata / "METADATA").write_text("Name: probe\nVersion: 1\n")
        (self.metadata / "entry_points.txt").write_text("[amdgpu.plugins.v1]\nprobe = probe\n")

    def run_amdgpu(self, *arguments, source=b"", launcher=LAUNCHER, **variables):
        """Return the output, and how the run found the plugin, whether it imported pluggy, and the plugin's loader."""
        variables = {"AMDGPU_CACHE_DIR": str(self.cache), "PYTHONDONTWRITEBYTECODE": "1"} | variables
        result = subprocess.run(
            [sys.executable, "-P", "-c", launcher, *arguments],
            input=source,
            env=os.environ | {"PYTHONPATH": str(self.site)} | variables,
            capture_output=True,
            check=True,
        )
        return result.stdout, tuple(result.stderr.decode().split())

    def assemble_value(self, target="gfx900", **variables):
        """Return the plugin's VALUE or None, and the state from `run_amdgpu`."""
        source = b".ifdef VALUE\n.byte VALUE\n.else\n.byte 0\n.endif\n"
        output, state = self.run_amdgpu("asm", "-t", target, "-f", "bin", "-o", "-", source=source, **variables)
        return output[0] or None, state


@pytest.fixture
def installation(tmp_path):
    installation = Installation(tmp_path)
    assert installation.assemble_value() == (1, COLD)
    return installation


def test_warm_run_uses_private_files(installation):
    assert installation.assemble_value() == (1, WARM)
    modes = [path.stat().st_mode & 0o777 for path in (installation.cache, *installation.cache.iterdir())]
    assert modes == [0o700, 0o600, 0o600, 0o600]


@pytest.mark.parametrize("example", ["gfx700", "gfx1200"])
def test_warm_assembly_and_info_have_the_same_output_without_pluggy(installation, tmp_path, example):
    source, output = tmp_path / "saxpy.s", tmp_path / "saxpy.hsaco"
    source.write_text(expand_source((PROJECT_ROOT / f"examples/saxpy_{example}.s").read_text(), example))
    for arguments in ("asm", source, "-o", "-"), ("info", "--json", output):
        (cold_output, cold_state), warm_result = (installation.run_amdgpu(*arguments) for _ in range(2))
        assert cold_state[1] == "True" and warm_result == (cold_output, WARM)
        output.write_bytes(cold_output)


def test_warm_run_calls_descriptor_functions_without_pluggy(installation, tmp_path):
    source = tmp_path / "sizes.s"
    for code_size, expected_state in (128, COLD), (1000, WARM):
        source.write_text(f".long instprefsize({code_size}), totalnumvgprs(0, {code_size}), extrasgprs(1, 0, 0)")
        output, state = installation.run_amdgpu("asm", "-t", "gfx1100", source, "-f", "bin", "-o", "-")
        assert output == assemble(source.read_text(), "gfx1100").code and state[1] == expected_state[1]


@requires_compiled
def test_warm_cc_run_imports_no_slow_module(installation, tmp_path):
    launcher = LAUNCHER.replace("start_amdgpu", "start_cc").replace("loader, file=", "*sys.modules, file=")
    arguments = "-mcpu=gfx90a", "-c", PROJECT_ROOT / "examples/saxpy_gfx90a.s", "-o", tmp_path / "saxpy.o"
    arguments += "-Wa,-defsym,size=12,-defsym,mask=0xff", "-MD"
    cold_modules, warm_modules = (set(installation.run_amdgpu(*arguments, launcher=launcher)[1]) for _ in range(2))
    slow_modules = {"typing", "enum", "inspect", "pluggy", "amdgpu_core.isa.operands"}
    assert slow_modules <= cold_modules and not (slow_modules | {"re"}) & warm_modules


@requires_compiled
@pytest.mark.parametrize("command", ["asm", "link", "info"])
def test_warm_command_does_not_import_typing(installation, tmp_path, command):
    launcher = LAUNCHER.replace("loader, file=", "*sys.modules, file=")
    source, object_path = PROJECT_ROOT / "examples/saxpy_gfx90a.s", tmp_path / "saxpy.o"
    object_path.write_bytes(assemble(source.read_text()).to_object())
    arguments = {"asm": [source, "-o", object_path], "link": [object_path, "-o", tmp_path / "k"], "info": [object_path]}
    for _ in range(2):
        _, modules = installation.run_amdgpu(command, *arguments[command], launcher=launcher)
    assert "amdgpu_core.cli.parameters" in modules and not {"typing", "enum"} & set(modules)


def test_new_target_loads_the_plugin_from_cached_bytecode(installation):
    assert installation.assemble_value("gfx906") == (1, ("False", "True", "_CachedLoader"))


def test_edited_data_file_of_a_plugin_is_read_again(installation):
    (installation.site / "probe/data").mkdir(parents=True)
    (installation.site / "probe/__init__.py").write_text(DATA_PLUGIN)
    for value in 4, 5:
        (installation.site / "probe/data/value.txt").write_text(str(value))
        assert installation.assemble_value()[0] == value
        assert installation.assemble_value() == (value, WARM)


def test_edited_plugin_of_the_same_size_and_time_is_reloaded(installation):
    source = installation.site / "probe.py"
    status = source.stat()
    source.write_text(PLUGIN.format(2))
    os.utime(source, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert installation.assemble_value()[0] == 2


def test_package_that_shadows_a_cached_module_is_found(installation):
    (installation.site / "probe").mkdir()
    (installation.site / "probe/__init__.py").write_text(PLUGIN.format(3))
    assert installation.assemble_value()[0] == 3


def test_removed_and_installed_plugin(installation, tmp_path):
    shutil.move(installation.metadata, tmp_path / "removed")
    assert installation.assemble_value()[0] is None
    shutil.move(tmp_path / "removed", installation.metadata)
    assert installation.assemble_value()[0] == 1


def test_edited_entry_points(installation):
    (installation.metadata / "entry_points.txt").write_text("[something.else.v1]\nprobe = probe\n")
    assert installation.assemble_value()[0] is None


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content.replace(b"VALUE", b"OTHER"),
        lambda content: content.replace(b"probe", b"prune"),
        lambda content: b"\xff" * len(content),
    ],
    ids=["empty", "truncated", "bytecode", "header", "overwritten"],
)
def test_corrupt_cache_is_ignored_and_repaired(installation, corrupt):
    for path in installation.cache.iterdir():
        path.write_bytes(corrupt(path.read_bytes()))
    assert installation.assemble_value()[0] == 1
    assert installation.assemble_value() == (1, WARM)


def test_file_that_others_can_write_is_ignored(installation):
    for path in installation.cache.iterdir():
        path.chmod(0o666)
    assert installation.assemble_value() == (1, COLD)


@pytest.mark.parametrize("directory", ["", "/proc/self", "/dev/null/cache"], ids=["disabled", "read-only", "invalid"])
def test_unusable_cache_directory(installation, directory):
    assert [installation.assemble_value(AMDGPU_CACHE_DIR=directory) for _ in range(2)] == [(1, COLD)] * 2


def test_decoder_loads_only_the_opcode_tables_of_the_formats_that_occur(installation):
    # With a third-party plugin's instructions every table would be loaded; the probe declares none.
    launcher = LAUNCHER.replace("loader, file=", "*sys.modules, file=")
    arguments = "check", "--raw", "-t", "gfx900", "-"
    source = assemble("ds_write_b32 v0, v1\ns_endpgm", "gfx900").code
    cold_modules, warm_modules = (
        {
            name.rpartition(".opcodes.")[2]
            for name in installation.run_amdgpu(*arguments, source=source, launcher=launcher)[1]
        }
        for _ in range(2)
    )
    assert {"ds", "mimg", "vop3p_mai"} <= cold_modules
    assert "ds" in warm_modules and not {"mimg", "vop3p_mai"} & warm_modules


def test_check_with_an_error_finding_writes_the_cache(installation):
    source = assemble("ds_read_b32 v0, v1\nv_mov_b32 v1, v0\ns_endpgm", "gfx900").code
    with pytest.raises(subprocess.CalledProcessError) as failure:
        installation.run_amdgpu("check", "--raw", "-t", "gfx900", "-", source=source)
    assert b"[wait-counter]" in failure.value.stderr
    assert list(installation.cache.glob("target-*"))


@pytest.mark.parametrize("target", ["gfx90a", "gfx1100"])
def test_warm_disassembly_has_the_same_output_without_pluggy(installation, target):
    source = (PROJECT_ROOT / f"examples/saxpy_{target}.s").read_text()
    call = "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, callee@rel32@lo+4\ns_addc_u32 s1, s1, callee@rel32@hi+12\n"
    source += f".text\n{call}s_swappc_b64 s[30:31], s[0:1]\n.type callee,@function\ncallee: s_waitcnt 0\n"
    source += "s_setpc_b64 s[30:31]\n"
    content = assemble(source, target).to_hsaco()
    (cold_output, cold_state), warm_result = (installation.run_amdgpu("disasm", "-", source=content) for _ in range(2))
    assert cold_state[1] == "True" and warm_result == (cold_output, WARM)
    assert cold_output.decode() == disassemble(content) and b"callee@rel32@lo" in cold_output
