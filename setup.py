import os
import sys
from pathlib import Path

from setuptools import setup

if sys.version_info < (3, 15):  # noqa: UP036  (pip runs this file before it checks `requires-python`)
    sys.exit(f"amdgpu requires Python 3.15 or later, but this is Python {sys.version.split()[0]}")

sys.path.insert(0, str(Path(__file__).parent))
from build_support import bundle, commands, native, staging

COMMANDS = [
    "amdgpu = amdgpu_core.cli.entry:start_amdgpu",
    "amdgpu-mc = amdgpu_core.cli.entry:start_mc",
    "amdgpu-cc = amdgpu_core.cli.entry:start_cc",
]

packages = bundle.find_package_directories()
setup(
    ext_modules=[] if os.environ.get("AMDGPU_COMPILE") == "0" else staging.stage_extensions(native.COMPILED_MODULES),
    cmdclass={"build": commands.CleanBuild, "build_ext": commands.OptionalBuildExt},
    options={"build_ext": {"parallel": str(os.cpu_count() or 1)}},
    packages=list(packages),
    package_dir=packages,
    entry_points={"console_scripts": COMMANDS, **bundle.collect_entry_points()},
)
