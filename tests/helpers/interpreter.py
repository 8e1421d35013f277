"""Running code in a new Python."""

import os
import subprocess
import sys


def python(code, cwd=None, **variables):
    command, env = [sys.executable, "-c", code], {**os.environ, **variables}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
