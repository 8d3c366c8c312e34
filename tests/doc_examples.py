"""Runs the examples of a page in docs/, in order, in one directory.

A fenced block is saved as a file if the text before it ends with the file's name in backticks and a colon. In a
`console` block, each line after `$ ` is run by the shell and must print the lines that follow, in which `...` matches
any text; it must succeed unless those lines contain `error:`. Any other `python` block is run as a script.
"""

import doctest
import os
import re
import subprocess
import sys
import sysconfig

from helpers import PROJECT_ROOT

ENVIRONMENT = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
_CODE_BLOCK_PATTERN = r"(?:`([\w./+-]+)`:\n\n)?^```(\w*)\n(.*?)^```$"


def run_examples(page, directory, section=""):
    """Run the examples of `page` in `directory`, and return the number of commands and scripts.

    If `section` is a heading, run only that section's examples, after saving the files that precede them.
    """
    text = (PROJECT_ROOT / "docs" / page).read_text()
    start, end = (
        re.search(rf"^## {re.escape(section)}\n.*?(?=^## |\Z)", text, re.M | re.S).span() if section else (0, len(text))
    )
    example_count = 0
    for block in re.compile(_CODE_BLOCK_PATTERN, re.M | re.S).finditer(text, 0, end):
        name, language, body = block.groups()
        if name and language != "console":
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_text(body)
        elif block.start() >= start and language == "python":
            subprocess.run([sys.executable, "-c", body], cwd=directory, env=ENVIRONMENT, check=True)
            example_count += 1
        elif block.start() >= start and language == "console":
            for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", body, re.M):
                _run_command(command, expected, directory)
                example_count += 1
    return example_count


def _run_command(command, expected, directory):
    result = subprocess.run(
        command,
        shell=True,
        cwd=directory,
        env=ENVIRONMENT,
        input="",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    output_matches = doctest.OutputChecker().check_output(
        expected, result.stdout, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )
    assert output_matches and bool(result.returncode) == ("error:" in expected), (
        f"$ {command}\n{result.stdout}exit {result.returncode}"
    )
