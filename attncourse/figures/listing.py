"""Show a piece of the package in a notebook, from its real source."""

import inspect
import textwrap
from collections.abc import Callable

from IPython.display import Markdown


def source_of(*functions: Callable[..., object]) -> Markdown:
    code = "\n\n".join(textwrap.dedent(inspect.getsource(function)) for function in functions)
    return Markdown(f"```python\n{code}```")
