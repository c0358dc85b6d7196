"""Fill the HTML templates. Every value is escaped, so users' text stays text."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=PackageLoader("pscpred"), autoescape=True, undefined=StrictUndefined
)


def render(template: str, **values: Any) -> str:
    """Return one of ``pscpred/templates`` filled with ``values``."""
    return _TEMPLATES.get_template(template).render(values)
