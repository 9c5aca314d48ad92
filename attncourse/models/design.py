"""The choices that make up a translator. A checkpoint stores them beside the weights."""

from dataclasses import dataclass

from attncourse.errors import CourseError, unknown_name

ARCHITECTURES = ("fixed", "bahdanau", "luong")
SCORES = ("dot", "general", "concat")
WINDOWS = ("global", "local-m", "local-p")


@dataclass(frozen=True)
class Design:
    """`width` is that of an encoder state, and so of a context vector. The last four fields are Luong's choices."""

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
            ("architecture", self.arch, ARCHITECTURES),
            ("score", self.score, SCORES),
            ("window", self.window, WINDOWS),
        ):
            if name not in known:
                raise unknown_name(kind, name, known)
        if self.width < 2 or self.width % 2:
            raise CourseError(f"The width is shared by two directions, so it must be even, not {self.width}.")
