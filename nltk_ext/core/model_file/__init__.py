"""Models as the bytes of a file, and back."""

from typing import Any

type State = dict[str, Any]  # all that is kept of a model: plain values, arrays and other models
