"""The bundled plugins import only the public plugin API, and the reference documents all of that API."""

import ast
import inspect
import pydoc
import re
import runpy
import sys
from functools import cache

import pytest
from helpers import PROJECT_ROOT

from amdgpu_common.public_api import PUBLIC_NAMES
from amdgpu_core import hookspecs, plugin
from amdgpu_core.support.field_docs import get_field_docs

REFERENCE_TOOL = runpy.run_path(str(PROJECT_ROOT / "tools/write_common_reference.py"))
find_public_names = cache(REFERENCE_TOOL["find_public_names"])
PACKAGES = sorted([*PROJECT_ROOT.glob("plugins/*/amdgpu_*"), *PROJECT_ROOT.glob("examples/*/amdgpu_*")])
PACKAGES = [package for package in PACKAGES if (package / "__init__.py").exists()]


def find_private_imports(source, depth=0):
    """Yield the imports of `source` outside the public API. `depth` is its subpackage depth within the plugin."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.level:
            yield from ["." * node.level] if node.level > depth + 1 else []
        elif isinstance(node, ast.ImportFrom) and node.module == plugin.__name__:
            yield from (alias.name for alias in node.names if alias.name not in plugin.__all__)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            modules = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            allowed = {"amdgpu_common", *sys.stdlib_module_names} - {"importlib"}
            yield from (module for module in modules if module.partition(".")[0] not in allowed)


@pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.name)
def test_plugin_imports_only_the_public_api(package):
    private_imports = {
        f"{path.relative_to(PROJECT_ROOT)}: {name}"
        for path in package.rglob("*.py")
        for name in find_private_imports(path.read_text(), len(path.relative_to(package).parts) - 1)
    }
    # `Generation` uses importlib to load the modules of the plugin that instantiates it.
    assert private_imports <= {"plugins/common/amdgpu_common/generation.py: importlib"}


@pytest.mark.parametrize(
    "line",
    [
        "from amdgpu_core.isa.forms import Form",
        "import amdgpu_core.registry.manager",
        "from amdgpu_core.plugin import secret",
        "from amdgpu_gfx11 import scalar",
        "from ..gfx11 import scalar",
    ],
)
def test_private_import_is_detected(line):
    assert list(find_private_imports(line))


def find_private_common_names(source):
    """Yield the names of amdgpu_common that `source` imports, or reads from an imported module, and are not public."""
    nodes, imported_modules = list(ast.walk(ast.parse(source))), {}
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name.startswith("amdgpu_common"))
        elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith("amdgpu_common"):
            module = node.module.partition(".")[2]
            for alias in node.names:
                if (name := f"{module}.{alias.name}".lstrip(".")) in PUBLIC_NAMES:
                    imported_modules[alias.asname or alias.name] = name
                elif alias.name not in find_public_names(module):
                    yield name
    for node in nodes:
        if isinstance(node, ast.Attribute) and (module := imported_modules.get(getattr(node.value, "id", None))):
            yield from [] if node.attr in find_public_names(module) else [f"{module}.{node.attr}"]


def test_plugins_and_manual_use_only_public_names_of_amdgpu_common():
    paths = [path for package in PACKAGES if package.name != "amdgpu_common" for path in package.rglob("*.py")]
    sources = [path.read_text() for path in paths]
    sources += re.findall(r"```python\n(.*?)```", (PROJECT_ROOT / "docs/common.md").read_text(), re.S)
    templates = (PROJECT_ROOT / "amdgpu_core/cli/commands/plugin_template").rglob("*.py.in")
    sources += [path.read_text().replace("$", "") for path in templates]
    private_names = sorted({name for source in sources for name in find_private_common_names(source)})
    assert private_names == [], "add these names to amdgpu_common/public_api.py, or do not use them"


@pytest.mark.parametrize(
    "source",
    [
        "from amdgpu_common.kernel.checks import check_kernel",
        "from amdgpu_common.kernel import checks",
        "from amdgpu_common.profiles.vop import B16",
        "from amdgpu_common.profiles import vop as profiles; profiles._BITOP3",
        "import amdgpu_common.sources",
    ],
)
def test_private_name_of_amdgpu_common_is_detected(source):
    assert list(find_private_common_names(source))


def test_every_public_name_of_amdgpu_common_exists():
    missing = {module: set(names.split()) - {"*"} - find_public_names(module) for module, names in PUBLIC_NAMES.items()}
    assert {module: names for module, names in missing.items() if names} == {}


def test_common_reference_is_up_to_date():
    is_up_to_date = REFERENCE_TOOL["REFERENCE_PATH"].read_text() == REFERENCE_TOOL["format_reference"]()
    assert is_up_to_date, "run `python tools/write_common_reference.py`"


@pytest.mark.parametrize("name", ["Operand", "Rule", "Shape", "Hazard", "DescriptorLayout", "Addressing"])
def test_help_shows_field_documentation(name):
    documented_class = getattr(plugin, name)
    field_docs = get_field_docs(ast.parse(inspect.getsource(documented_class)).body[0])
    help_text = pydoc.render_doc(documented_class, renderer=pydoc.plaintext)
    assert field_docs
    assert [field for field, text in field_docs.items() if text.splitlines()[0] not in help_text] == []


def test_reference_documents_every_export_and_hook():
    code_spans = " ".join(re.findall(r"`([^`]+)`", (PROJECT_ROOT / "docs/plugins.md").read_text().replace("```", "`")))
    names = {*plugin.__all__, *(name for name in vars(hookspecs) if name.startswith("amdgpu_"))}
    assert sorted(names - set(re.findall(r"\w+", code_spans))) == []
