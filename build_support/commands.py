"""Overrides of setuptools' `build` and `build_ext` commands."""

import compileall
import shutil
import tempfile
from pathlib import Path

from setuptools.command.build import build
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

from build_support import bundle, staging


class CleanBuild(build):
    """Empties `build_lib` first: a wheel includes all of it, and an earlier build may have bundled other plugins."""

    def run(self) -> None:
        shutil.rmtree(self.build_lib, ignore_errors=True)
        super().run()


class OptionalBuildExt(build_ext):
    """Compiles all the extensions or, without a C compiler, none."""

    def run(self) -> None:
        super().run()
        # pip writes no bytecode for an editable install. Where Python cannot write it either, as in many containers,
        # each run would compile the sources again, which nearly doubles the start-up time.
        if self.inplace:
            for directory in bundle.find_package_directories().values():
                compileall.compile_dir(directory, maxlevels=0, quiet=1)

    def build_extensions(self) -> None:
        if not self._has_working_compiler():
            self.warn("no working C compiler with Python's headers: amdgpu will run uncompiled, many times slower")
            self.extensions = []
            return
        c_sources = {extension.name: extension.sources for extension in staging.run_cython(self.extensions)}
        for extension in self.extensions:
            extension.sources = c_sources[extension.name]
        super().build_extensions()

    def _has_working_compiler(self) -> bool:
        with tempfile.TemporaryDirectory() as output_directory:
            probe = Path(output_directory, "probe.c")
            probe.write_text("#include <Python.h>\n")
            try:
                self.compiler.compile([str(probe)], output_dir=output_directory)
            except BaseError, CCompilerError:
                return False
        return True
