"""An ipywidgets control with a still twin, for the book and for a notebook that has not yet been run."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets
from IPython.display import publish_display_data

from attncourse.errors import CourseError
from attncourse.figures.tables import Html, paragraph, text

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def explore(view: Callable[..., Html], *, stills: Sequence[Mapping[str, Any]], **controls: Any) -> None:
    """Show `view` under its controls, and draw it again whenever one moves.

    Where no kernel is running, the reader sees `view` at each of `stills`: the controls that differ from the start.
    """
    start = {name: control.value for name, control in controls.items()}
    picture = ipywidgets.HTML()

    def redraw(_: object = None) -> None:
        try:
            picture.value = view(**{name: control.value for name, control in controls.items()})
        except CourseError as error:
            picture.value = paragraph(error)

    for name, control in controls.items():
        control.description = control.description or name.replace("_", " ")
        control.style.description_width = f"{max(map(len, controls)) + 1}ch"  # one width, so that they line up
        control.layout.width = "min(100%, 440px)"
        control.observe(redraw, names="value")
    redraw()

    twin = "".join(_still(view, {**start, **still}) for still in stills)
    note = paragraph(Html("<em>Still views. Run this cell in the notebook to move the controls.</em>"))
    box = ipywidgets.VBox([*controls.values(), picture])
    bundle = {WIDGET_VIEW: box._repr_mimebundle_()[WIDGET_VIEW], "text/html": f"<div>{note}{twin}</div>"}
    publish_display_data({**bundle, "text/plain": "<controls>"})


def _still(view: Callable[..., Html], settings: Mapping[str, Any]) -> str:
    caption = "; ".join(f"{name.replace('_', ' ')}: {value}" for name, value in settings.items())
    style = "border-left:3px solid #999;padding-left:10px;margin:12px 0"
    return f'<div style="{style}"><strong>{text(caption)}</strong>{text(view(**settings))}</div>'
