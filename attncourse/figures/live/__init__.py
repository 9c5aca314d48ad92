"""Figures that move with no kernel: a small ES module each, on one base, with numbers from data/."""

import json
import re
from pathlib import Path

from attncourse.errors import unknown_name
from attncourse.figures import colours, tables
from attncourse.figures.tables import Html

HERE = Path(__file__).parent


def names() -> list[str]:
    return sorted(path.stem for path in HERE.glob("data/*.json"))


def live(name: str) -> Html:
    """A figure as self-contained HTML. Where scripts do not run, the table inside it shows."""
    if name not in names():
        raise unknown_name("figure", name, names())
    data = json.loads((HERE / f"data/{name}.json").read_bytes())
    caption, header, rows = data.pop("still")
    still = tables.paragraph(f"{caption} (A still. Run this cell to move it.)") + tables.table(header, rows)
    module = re.sub(
        r"^import .*\n", "", (HERE / f"{data.pop('module', name)}.js").read_text(encoding="utf-8"), flags=re.M
    )
    numbers = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    code = f'{base()}{module.replace("export default ", "const figure = ")}define("attn-{name}", figure({numbers}));'
    return Html(f'<attn-{name} class="live-figure">{still}</attn-{name}><script type="module">{code}</script>')


def base() -> str:
    """The shared module, with the book's style and colours filled in."""
    roles = "".join(f"--{role.lower()}:{getattr(colours, role)};" for role in ("QUERY", "KEY", "VALUE", "WEIGHT"))
    style = f":host{{{roles}}}" + " ".join((HERE / "base.css").read_text(encoding="utf-8").split())
    return f"const STYLE = {json.dumps(style)};\n" + (HERE / "base.js").read_text(encoding="utf-8")
