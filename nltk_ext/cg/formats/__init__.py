"""Cohorts as Python objects, and in the streams of CG-3 and Apertium."""
