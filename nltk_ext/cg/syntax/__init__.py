"""From a grammar's text to its rules, as plain data. Start with `rules`, which defines that data.

- `parser` reads the statements: sets, templates, headers and settings. `rule_parser` reads a rule.
- `expressions` reads their parts: tags, set expressions and contextual tests.
- `lexemes` takes a single word apart: a tag with its flags, or a position with its signs.
- `scanner` is the cursor that they all move, and makes the errors that point at their place.
- `patterns` says which texts a tag matches. `icu` translates its regular expression, and `numbers`
  compares numeric tags.
- `hash_order` gives the order in which vislcg3 keeps tags, on which some results depend.
"""
