"""Commands behave under `amdgpu server` as they do without it."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the server needs Linux")

PLUGIN = """
import os
from amdgpu_core.plugin import hookimpl

@hookimpl
def amdgpu_functions(target):
    return {
        "pid": lambda _: os.getpid(),
        "die": lambda _: os.kill(os.getpid(), 9),
        "variable": lambda _: int(os.environ["VALUE"]),
    }
"""
ASSEMBLE = "amdgpu asm -t gfx900"
PRINT_DWORD = f"{ASSEMBLE} -f bin -o - | od -An -tu4"
PRINT_PID = f"echo '.long pid(0)' | {PRINT_DWORD}"


@pytest.fixture
def environment(tmp_path):
    """An environment with a plugin whose expression functions reveal the process that assembles."""
    site = tmp_path / "site"
    (site / "probe-1.dist-info").mkdir(parents=True)
    (site / "probe.py").write_text(PLUGIN)
    (site / "probe-1.dist-info/METADATA").write_text("Name: probe\nVersion: 1\n")
    (site / "probe-1.dist-info/entry_points.txt").write_text("[amdgpu.plugins.v1]\nprobe = probe\n")
    return os.environ | {"PYTHONPATH": str(site), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


@pytest.fixture
def start_script(tmp_path, environment):
    def start_process(script, use_server=True, **options):
        command = ["amdgpu", "server", "--"] * use_server + ["bash", "-c", script]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=tmp_path, env=environment, text=True, **pipes | options)

    return start_process


@pytest.fixture
def run_script(start_script):
    def run_process(script, use_server=True):
        with start_script(script, use_server) as process:
            return (*process.communicate(timeout=120), process.returncode)

    return run_process


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize(
    ("script", "expected_output"),
    [
        (f"echo s_endpgm | {ASSEMBLE} -f listing", "s_endpgm"),
        (f"echo s_nonsense | {ASSEMBLE}; echo $?; {ASSEMBLE} --nonsense; echo $?", "1\n2\n"),
        ("echo s_endpgm | amdgpu-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx900 -show-encoding", "encoding"),
        (
            "mkdir -p d; cd d; umask 027; echo s_endpgm > k.s; amdgpu-cc -mcpu=gfx900 -c k.s; stat -c %a k.o",
            "640",
        ),
        (f"for v in 1 2; do echo '.long variable(0)' | VALUE=$v {PRINT_DWORD}; done", " 2"),
        (f"{ASSEMBLE} <(echo s_endpgm) -f listing -o /dev/fd/7 7>&1", "s_endpgm"),
        (f"echo s_endpgm | {ASSEMBLE} -f obj -o - | amdgpu disasm - | {ASSEMBLE} -f listing", "s_endpgm"),
        (
            f"echo s_nop 0 > a.s; {ASSEMBLE} a.s -o a.o; echo s_endpgm | {ASSEMBLE} -f listing -o a.s; cat a.s",
            "s_endpgm",
        ),
        (f"echo s_endpgm | {ASSEMBLE} >&-; echo $?; echo s_endpgm | {ASSEMBLE} > /dev/full; echo $?", "1\n1\n"),
        (f"echo s_endpgm | tee a.s > b.s; {ASSEMBLE} -j 2 a.s b.s -o .; ls ?.hsaco; {ASSEMBLE} a.s", "b.hsaco"),
        ("COLUMNS=60 amdgpu link --help; COLUMNS=100 amdgpu link --help", "--build-id"),
        ("env | grep -v '^AMDGPU_SERVER_SOCKET=\\|^_=' | sort; exit 7", "PATH="),
        ("echo started; kill -TERM $$", "started"),
    ],
)
def test_result_is_the_same_as_without_the_server(run_script, script, expected_output):
    result = run_script(script)
    assert result == run_script(script, use_server=False)
    assert expected_output in result[0]


def test_one_worker_serves_sequential_jobs_and_ends_with_the_command(run_script):
    first, second, mode, socket_path = run_script(
        f"{PRINT_PID}; {PRINT_PID}; stat -c %a ${{AMDGPU_SERVER_SOCKET%/*}}; echo $AMDGPU_SERVER_SOCKET"
    )[0].split()
    assert (first, mode) == (second, "700")
    assert not is_running(first) and not Path(socket_path).parent.exists()


def test_concurrent_clients_run_in_parallel(run_script):
    script = f"mkfifo pipe; {ASSEMBLE} pipe & echo s_endpgm | {ASSEMBLE} -f listing -o pipe; wait"
    assert "s_endpgm" in run_script(script)[0]


def test_worker_that_dies_fails_only_its_job(run_script):
    output, errors, _ = run_script(f"echo '.long die(0)' | {ASSEMBLE}; echo $?; {PRINT_PID}; {PRINT_PID}")
    status, first, second = output.split()
    assert (status, first) == ("1", second) and "worker process ended" in errors


@pytest.mark.parametrize("change", ["export AMDGPU_SERVER_SOCKET=missing", "export PYTHONHASHSEED=1", "ulimit -n 999"])
def test_client_that_cannot_use_the_server_runs_the_job_itself(run_script, change):
    first, second = run_script(f"{change}; {PRINT_PID}; {PRINT_PID}")[0].split()
    assert first != second


def test_removed_plugin_is_detected(run_script):
    output, errors, _ = run_script(f"{PRINT_PID}; rm -r site/probe-1.dist-info; {PRINT_PID}; {PRINT_PID}")
    assert len(output.split()) == 1 and errors.count("error:") == 2


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_signal_to_the_process_group_stops_the_job(start_script, tmp_path, signal_number):
    os.mkfifo(tmp_path / "pipe")
    # A shell starts a background test run with SIGINT ignored.
    options = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with start_script(f"{PRINT_PID}; exec {ASSEMBLE} pipe -o out.o", **options) as process:
        worker = process.stdout.readline().strip()
        with open(tmp_path / "pipe", "w"):  # returns once the worker is reading the source
            os.killpg(process.pid, signal_number)
            assert process.wait(60) == (130 if signal_number == signal.SIGINT else -signal_number)
            wait_until(lambda: not is_running(worker))
    assert not (tmp_path / "out.o").exists()


def test_signal_to_the_server_is_forwarded(start_script):
    with start_script("trap 'exit 5' TERM; echo ready; while :; do sleep 0.05; done") as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait(60) == 5


def test_missing_command(run_script):
    _, errors, status = run_script("amdgpu server -- no-such-command", use_server=False)
    assert status == 127 and "cannot run 'no-such-command'" in errors
