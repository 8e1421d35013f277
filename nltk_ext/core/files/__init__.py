"""The one way in and out: opening files, and reading them as lines and as tables."""

from nltk_ext.core.files.drafts import (
    StrPath,
    remove_abandoned_drafts,
    remove_own_drafts,
    replacing,
    scratch_folder,
)
from nltk_ext.core.files.opening import Source, format_suffix, open_input, open_output

__all__ = [
    "Source",
    "StrPath",
    "format_suffix",
    "open_input",
    "open_output",
    "remove_abandoned_drafts",
    "remove_own_drafts",
    "replacing",
    "scratch_folder",
]
