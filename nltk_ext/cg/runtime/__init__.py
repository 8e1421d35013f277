"""Applying a compiled grammar to cohorts. Start with `apply`, which is the algorithm itself.

The rules run in kernels, which Numba compiles, so they work on arrays of integers and not on
objects. `compiler.tables` describes those arrays, and a `Machine`, always named `m`, holds them.

The input is a `text`: an array of line ids, with one line for each cohort and one for each of its
readings, as in a CG-3 stream. The output is an array of rows, one for each line that comes out.

On the Python side:

- `symbols` gives an id to each distinct line and tag of the input.
- `engine` owns the arrays, calls the kernel, and enlarges an array that turns out too small.
- `varstrings` matches and fills in what needs real strings, when a kernel asks through `callbacks`.
  The kernels keep its `answers`, so that they need not ask again.
- `variables` holds the variables, and carries out the stream's commands for them.

The kernels, in the order in which a window meets them:

- `kernel` is the entry point. It has each window read, processed and written.
- `windows` cuts the text into windows, and builds their cohorts and readings.
- `signatures` finds the sets that each reading is in, as a row of bits: its signature. A cohort's
  summary is the sets that some of its readings are in, and those that all of them are in.
- `apply` loops over sections, rules and cohorts, and carries out SELECT and REMOVE.
- `set_index` lets it skip the cohorts where a rule cannot apply.
- `targets` matches a rule's target and runs its tests. `contexts` runs one contextual test, and
  `matching` decides whether a cohort or a reading is in a set.
- `actions` carries out the other rules on a cohort, and `edits` on one of its readings.
  `cohort_rules` has those that change the window, and `positions` moves its cohorts for them.
- `blocks` runs the rules inside a WITH, and `enclosures` the passes that PARENTHESES call for.
- `output` merges equal readings and writes the rows.

`storage` has the small operations on the arrays that they all use.
"""
