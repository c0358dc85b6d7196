"""This site's Sphinx extension: launch buttons, and nothing that needs a server."""

from typing import Any


def _launch_buttons(app: Any, config: Any) -> None:
    """Offer Binder and Colab only once there is a repository for them to open."""
    options = config.html_theme_options
    if options.get("repository_url"):
        options["use_repository_button"] = True
        options["launch_buttons"] |= {
            "binderhub_url": "https://mybinder.org",
            "colab_url": "https://colab.research.google.com",
            "notebook_interface": "jupyterlab",
        }


def _drop_live_code(app: Any, page: str, template: str, context: Any, tree: Any) -> None:
    """Leave out Thebe, which every page would otherwise set up for a server that we do not run."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename} {script.attributes}".lower()
    ]


def setup(app: Any) -> dict[str, bool]:
    app.connect("config-inited", _launch_buttons)
    app.connect("html-page-context", _drop_live_code, priority=900)
    return {"parallel_read_safe": True}
