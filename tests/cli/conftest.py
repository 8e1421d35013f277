from tests.helpers.commands import files  # noqa: F401 (every test here runs among these files)
