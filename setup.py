"""The one step of building that setup.cfg cannot describe: compiling the kernels."""

import subprocess
import sys

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py


class BuildWithKernels(build_py):
    def run(self):
        super().run()
        root = "." if self.editable_mode else self.build_lib
        command = [sys.executable, "-B", "-m", "nltk_ext.core.kernels.build"]
        subprocess.run(command, cwd=root, check=True)


class WithMachineCode(Distribution):
    def has_ext_modules(self):
        return True  # so that a wheel is marked for this platform and this Python


setup(cmdclass={"build_py": BuildWithKernels}, distclass=WithMachineCode)
