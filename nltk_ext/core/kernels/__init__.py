"""Compiling the loops that NumPy cannot express. Such a compiled function is called a kernel.

Kernels are compiled when the package is built, so a program neither waits for Numba nor imports it.

- `jit` has the decorators, and finds a kernel's machine code at its first call.
- `primitives` has the few operations that a kernel can do and Python cannot.
- `signatures` describes the types of a call's arguments. Each signature needs code of its own.
- `store` keeps that code in files, and `linker` makes a Python function of it.
- `compiler` has Numba translate a kernel, `lowering` translates the primitives, and `wrapper` adds
  the code that unpacks the arguments. Only these three import Numba.
- `build` compiles all the signatures that are listed in `signatures.txt`.
"""
