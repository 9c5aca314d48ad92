"""All of the book's Sphinx-only code: tables made from the results files, and two repairs to the pages."""

import re
from pathlib import Path
from typing import Any

from results_tables import TABLES
from sphinx.application import Sphinx

from attncourse.experiments import results
from attncourse.translation import checkpoints


def fill_tables(app: Sphinx, page: str, source: list[str]) -> None:
    """Replace each `<!-- table: NAME -->` in a page."""
    source[0], count = re.subn(r"<!-- table: (\w+) -->", lambda found: TABLES[found[1]](), source[0])
    if count:
        for path in (*results.SHIPPED.glob("*.json"), *checkpoints.SHIPPED.glob(f"*/{checkpoints.CARD}")):
            app.env.note_dependency(str(path))


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: object) -> None:
    """The book starts no kernels, and thebe's scripts throw an error on every page."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename} {script.attributes.get('body', '')}".lower()
    ]


def mark_hindi(app: Sphinx, error: Exception | None) -> None:
    """Tell screen readers which words of the prose are Hindi."""
    for page in Path(app.outdir).glob("*/*.html"):
        head, body_tag, body = page.read_text(encoding="utf-8").partition("<body")
        body = re.sub(r'<span lang="hi">[^<]*</span>|<[^>]*>|([\u0900-\u097f]+(?: [\u0900-\u097f]+)*)', _marked, body)
        page.write_text(head + body_tag + body, encoding="utf-8")


def _marked(found: re.Match[str]) -> str:
    return f'<span lang="hi">{found[1]}</span>' if found[1] else found[0]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", fill_tables)
    app.connect("html-page-context", drop_thebe, priority=900)
    app.connect("build-finished", mark_hindi)
    return {"parallel_read_safe": True}
