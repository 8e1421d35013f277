"""From a grammar's text to its rules, as plain data."""
