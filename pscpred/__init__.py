"""Predict a protein domain's structural class from its sequence.

Import from the modules by subject. This one imports nothing, so the command line starts at once.
"""

__version__ = "0.1.0"

CLASSES = ("all-alpha", "all-beta", "alpha/beta", "alpha+beta")
METHODS = ("esm", "sequence", "xia", "gu")


class InputError(ValueError):
    """Input that cannot be used. The message names the cause, in one line."""


class InputWarning(UserWarning):
    """Input that can be used, though not quite as it was given."""
