"""The choices that make up a translator. A checkpoint stores them beside the weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from attncourse.errors import CourseError, unknown_name

RECURRENT = ("fixed", "bahdanau", "luong")
ARCHITECTURES = (*RECURRENT, "transformer")
SCORES = ("dot", "general", "concat")
WINDOWS = ("global", "local-m", "local-p")


@dataclass(frozen=True)
class Design:
    """A recurrent model. `width` is that of an encoder state. The last four fields are Luong's choices."""

    arch: str
    embedding_width: int
    width: int
    decoder_width: int
    score_width: int = 32  # the hidden layer of the additive score, and of local-p's centre
    dropout: float = 0.0
    score: str = "dot"
    window: str = "global"
    radius: int = 10
    input_feeding: bool = False

    def __post_init__(self) -> None:
        for kind, name, known in (
            ("recurrent architecture", self.arch, RECURRENT),
            ("score", self.score, SCORES),
            ("window", self.window, WINDOWS),
        ):
            if name not in known:
                raise unknown_name(kind, name, known)
        if self.width < 2 or self.width % 2:
            raise CourseError(f"The width is shared by two directions, so it must be even, not {self.width}.")


@dataclass(frozen=True)
class TransformerDesign:
    """The encoder and the decoder each have `layers` blocks."""

    width: int
    hidden_width: int  # inside the feed-forward network
    heads: int
    layers: int
    dropout: float = 0.0
    arch: str = "transformer"

    def __post_init__(self) -> None:
        if min(self.heads, self.layers) < 1 or self.width % self.heads or self.width % 2:
            raise CourseError(f"A Transformer needs a layer, and an even width that its heads divide, not {self}.")


def design_from(fields: Mapping[str, Any]) -> Design | TransformerDesign:
    return TransformerDesign(**fields) if fields["arch"] == "transformer" else Design(**fields)
