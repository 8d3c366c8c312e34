"""`parse_without_typer` returns the same values as typer."""

import random
from functools import wraps

import pytest
import typer
from typer.testing import CliRunner

from amdgpu_core.cli.commands.asm import run_asm
from amdgpu_core.cli.commands.link import run_link
from amdgpu_core.cli.parameters import parse_without_typer, wrap_for_typer

ARGUMENTS_TEXT = """a.s b.s - -t gfx90a -tgfx942 -t=x --target=fiji --target= -o out -f obj -f elf --format=bin -I dir
    -Idir -DN=1 -g -gx --g -j 2 -j0 --jobs=x --wave 64 --wave=-1 --allow lossy --build-id --build-id=1 --tar --
    --nope"""
ARGUMENT_POOL = ARGUMENTS_TEXT.split()


@pytest.mark.parametrize("command", [run_asm, run_link])
def test_fast_path_matches_typer(command):
    calls = []
    app = typer.Typer()
    app.command()(wrap_for_typer(wraps(command)(lambda **values: calls.append(values))))
    rng, compared_count = random.Random(1), 0
    for _ in range(1500):
        arguments = rng.choices(ARGUMENT_POOL, k=rng.randrange(5)) + rng.choice([[], ["x.o", "-o", "y"]])
        actual = parse_without_typer(command, arguments)
        if actual is not None and compared_count < 80:
            compared_count += 1
            assert CliRunner().invoke(app, arguments).exit_code == 0, arguments
            expected = {name: value for name, value in calls[-1].items() if value not in (None, False, [])}
            assert actual == expected, arguments
    assert compared_count == 80
