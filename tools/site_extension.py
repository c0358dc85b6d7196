"""The Sphinx extension of this site."""

from typing import Any


def setup(app: Any) -> None:
    pass
