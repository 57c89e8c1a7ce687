"""Pages from the templates in `templates/`."""

from functools import cache
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from sceneparse.core.text import count


def render(template: str, /, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    # Escaping is always on, since class and file names come from the user.
    environment = Environment(
        loader=PackageLoader("sceneparse.outputs"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"counted": count, "percent": _percent}
    return environment


def _percent(fraction: float) -> str:
    return "–" if np.isnan(fraction) else f"{fraction:.1%}"
