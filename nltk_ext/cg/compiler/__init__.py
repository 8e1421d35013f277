"""From a grammar's rules to the arrays that the runtime reads. Start with `tables`.

- `tables` describes every array and record, both those of the grammar and those of a run.
- `compile` turns each rule into a record, and each of its contextual tests into a chain of steps.
- `options` gives the fields of that record which the rule's type and options decide.
- `sets` turns the sets into a graph, which gives each set that a rule tests one bit.
- `forgetting` finds the few sets for which a habit of vislcg3's must be imitated.
"""
