"""Compiling the loops that NumPy cannot express, and keeping the compiled code."""
