"""Turning cohorts into the lines that the engine reads, and the rows that it writes into cohorts.

- `objects` does so for `Cohort` objects.
- `cg3` does so for CG-3's stream format, and defines what any stream format must do.
- `apertium` does so for Apertium's stream format.
- `streams` cuts a stream of any length into chunks, and runs a grammar over them in flat memory.
- `reading` gives a whole stream as `Cohort` objects.
"""
