#!/usr/bin/env bash
# Install KenLM's Python module, which the tests and benchmarks use as a peer. It needs a C++ compiler.
#
# `pip install kenlm` fails, because the bindings in its source archive were generated for an older
# Python. So they are generated again here.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
pip install -q cython
pip download -q --no-deps --no-binary kenlm --dest "$scratch" kenlm
cd "$scratch"
tar -xzf kenlm-*.tar.gz --strip-components=1
cython --cplus -3 -I python python/kenlm.pyx
pip install -q .
