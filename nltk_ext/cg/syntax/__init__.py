"""From a grammar's text to its rules, as plain data. Start with `rules`, which defines that data.

- `parser` reads the statements: sets, templates, headers, settings and rules.
- `expressions` reads their parts: tags, set expressions and contextual tests.
- `lexemes` takes a single word apart: a tag with its flags, or a position with its signs.
- `scanner` is the cursor that they all move, and makes the errors that point at their place.
- `patterns` says which texts a regular expression, a numeric tag or a caseless tag matches.
"""
