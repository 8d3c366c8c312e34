"""The manual's examples run, and its tables match the source."""

import ast
import inspect
import re
import subprocess

import pytest
from doc_examples import run_examples
from helpers import LLVM_MC, PROJECT_ROOT, build_mc_flags, collect_errors, requires_llvm

import amdgpu_core
from amdgpu_core import assemble
from amdgpu_core.asm import directives
from amdgpu_core.support import limits

PAGES = {path.name: path.read_text() for path in sorted((PROJECT_ROOT / "docs").glob("*.md"))}


def get_section(page, heading):
    """Return the text under `heading`, including its subsections."""
    return re.search(rf"^(#+) {heading}\n(.*?)(?=^(?!\1#)#+ |\Z)", PAGES[page], re.M | re.S)[2]


def parse_table_rows(text):
    """Return the cells of each table row in `text`, except the header rows."""
    lines = re.findall(r"^\|(?!-)(.*)\|\n(?!\|-)", text, re.M)
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)] for line in lines]


def find_code_spans(text):
    return re.findall("`([^`\n]+)`", text)


@pytest.mark.parametrize(
    "page",
    [
        *("../README.md", "language.md", "code-objects.md", "diagnostics.md", "python.md", "patching.md"),
        *("insertion.md", "kernel-blocks.md", "kernel-tutorial.md", "generating-kernels.md"),
    ],
)
def test_examples_run(page, tmp_path):
    (tmp_path / "examples").symlink_to(PROJECT_ROOT / "examples")
    assert run_examples(page, tmp_path)


def test_readme_lists_every_page():
    assert [page for page in PAGES if f"](docs/{page}) |" not in (PROJECT_ROOT / "README.md").read_text()] == []


@pytest.mark.parametrize("page", ["../README.md", *PAGES])
def test_links_resolve(page):
    path = PROJECT_ROOT / "docs" / page
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", path.read_text()):
        linked_path = path.parent / file if file else path
        assert linked_path.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", linked_path.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings], file


def test_every_directive_is_documented_as_supported():
    unsupported_section = get_section("language.md", "Not supported")
    text = PAGES["language.md"].replace(unsupported_section, "") + PAGES["code-objects.md"] + PAGES["kernel-blocks.md"]
    directive_names = {name for _, table in directives._load_tables() for name in table}
    assert directive_names - {words.split()[0] for words in find_code_spans(text) if words.strip()} == set()
    assert directive_names & set(find_code_spans(unsupported_section)) == set()


def test_every_limit_is_listed_with_its_value():
    documented = {}
    for name, value, _ in parse_table_rows(get_section("diagnostics.md", "Limits")):
        number, _, unit = value.replace(",", "").partition(" ")
        documented[name.strip("`")] = int(number) << {"": 0, "MiB": 20, "GiB": 30}[unit]
    assert documented == {name: value for name, value in vars(limits).items() if name.isupper()}


CODE_POSITIONS = {"Diagnostic": 1, "SourceError": 4, "Caution": 0, "make_link_error": 1, "_make_error": 2}
KERNEL_CODE_POSITIONS = {"KernelFault": 0, "_report_metadata_error": 0}


def find_diagnostic_codes(node):
    """Return the diagnostic codes that occur as string literals in the AST node `node`."""
    prefix, values = "", []
    if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "code":
        values = [node.value]
    elif isinstance(node, ast.FunctionDef) and ast.get_docstring(node) == "The message, hint and code.":
        values = [child.value.elts[2] for child in ast.walk(node) if isinstance(child, ast.Return)]
    elif isinstance(node, ast.arguments) and node.args and node.args[-1].arg == "code":
        values = node.defaults[-1:]
    elif isinstance(node, ast.For) and ast.unparse(node.target).startswith("(code, "):
        prefix, values = "kernel-", [row.elts[0] for row in getattr(node.iter, "elts", [])]
    elif isinstance(node, ast.Call):
        name = ast.unparse(node.func).rpartition(".")[2]
        prefix = "kernel-" * (name in KERNEL_CODE_POSITIONS)
        position = (CODE_POSITIONS | KERNEL_CODE_POSITIONS).get(name, len(node.args))
        values = node.args[position:][:1] + [keyword.value for keyword in node.keywords if keyword.arg == "code"]
    constants = [value.value for value in values if isinstance(value, ast.Constant)]
    return [prefix + code for code in constants if code and isinstance(code, str)]


def test_documented_codes_match_the_source():
    sources = [*PROJECT_ROOT.glob("amdgpu_core/**/*.py"), *PROJECT_ROOT.glob("plugins/*/amdgpu_*/**/*.py")]
    trees = [
        ast.parse(path.read_bytes())
        for path in sources
        if not re.search("analysis|checker|hazards", path.name + path.parent.name)
    ]
    used_codes = {code for tree in trees for node in ast.walk(tree) for code in find_diagnostic_codes(node)}
    documented = {
        code for row in parse_table_rows(get_section("diagnostics.md", "Codes")) for code in find_code_spans(row[0])
    }
    assert documented | set(find_code_spans(get_section("diagnostics.md", "Kernel checks"))) == used_codes


@pytest.mark.parametrize("name", [name for name in amdgpu_core.__all__ if name.islower()])
def test_every_parameter_is_documented(name):
    words = re.findall(
        r"\w+", " ".join(find_code_spans(get_section("python.md", rf"(?:\w+ and )?{name}(?: and \w+)?")))
    )
    assert set(inspect.signature(getattr(amdgpu_core, name)).parameters) <= set(words)


def parse_differences(heading):
    return [
        ("\n".join(find_code_spans(row[1])) + "\n", row[2])
        for row in parse_table_rows(get_section("differences.md", heading))
    ]


LOSSY_CASES, ACCEPTED_CASES = parse_differences("Rejected as lossy"), parse_differences("Accepted in addition")


@pytest.mark.parametrize(("source", "target"), LOSSY_CASES)
def test_documented_lossy_source_is_rejected(source, target):
    assert [error.code for error in collect_errors(source, target)] == ["lossy"]


@pytest.mark.parametrize(("source", "target"), ACCEPTED_CASES)
def test_documented_extension_is_accepted(source, target):
    assert assemble(source, target).diagnostics == ()


@requires_llvm
@pytest.mark.parametrize(("source", "target"), LOSSY_CASES + ACCEPTED_CASES)
def test_llvm_accepts_lossy_sources_and_rejects_extensions(source, target):
    command = [LLVM_MC, *build_mc_flags(target), "-filetype=obj", "-o", "-"]
    result = subprocess.run(command, input=source.encode(), capture_output=True, timeout=20, check=False)
    assert (result.returncode == 0) == ((source, target) in LOSSY_CASES)
