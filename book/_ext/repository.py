"""Links to the repository, Colab and Binder. The address is GITHUB_REPOSITORY's, and with none there are no links."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat
from sphinx.errors import ConfigError

from attncourse.workspace import course_notebooks


def address() -> str:
    """Such as "owner/name", or ""."""
    name = os.environ.get("GITHUB_REPOSITORY", "").strip()
    if name and not re.fullmatch(r"[\w.-]+/[\w.-]+", name, re.ASCII):
        raise ConfigError(f"GITHUB_REPOSITORY must have the form owner/name, not {name!r}.")
    return name


def _revision() -> str:
    return quote(os.environ.get("GITHUB_SHA") or "HEAD", safe="")


def theme_options() -> dict[str, Any]:
    return {"repository_url": f"https://github.com/{address()}", "use_repository_button": True} if address() else {}


def buttons(page: str) -> str:
    links = {
        "Open in Colab": f"https://colab.research.google.com/github/{address()}/blob/colab/{page.partition('/')[2]}.ipynb",
        "Open in Binder": f"https://mybinder.org/v2/gh/{address()}/{_revision()}?urlpath=lab/tree/{page}.ipynb",
    }
    shown = " ".join(f'<a href="{link}">{label}</a>' for label, link in links.items())
    return f'<p class="launch">{shown}</p>' if address() else ""


def write_colab_notebooks(folder: Path) -> None:
    """Colab opens one file alone. So each copy installs the package first, and takes its diagram from the web."""
    home = f"https://github.com/{address()}"
    for path in course_notebooks().glob("**/[0-9]*.ipynb") if address() else ():
        if ".ipynb_checkpoints" in path.parts:
            continue
        notebook = nbformat.read(path, as_version=4)
        for cell in notebook.cells:
            cell.source = cell.source.replace("](diagrams/", f"]({home}/raw/{_revision()}/notebooks/diagrams/")
        install = f'%pip install -q "attncourse[pretrained] @ git+{home}@{_revision()}"'
        notebook.cells.insert(0, nbformat.v4.new_code_cell(f"# If Colab then asks to restart, agree.\n{install}"))
        copy = folder / path.relative_to(course_notebooks())
        copy.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, copy)
