"""What training and decoding ask of a translator, whatever its architecture."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from torch import Tensor, nn

from attncourse.attention import Attend, attend

PAD, UNKNOWN, START, END = range(4)  # the special tokens' ids


class Output(NamedTuple):
    """Row i of both tensors belongs to the step that writes output token i."""

    logits: Tensor  # (B, T, vocabulary)
    weights: Tensor | None  # (B, T, S); None for a model with no attention


class EncoderDecoder(nn.Module, ABC):
    """Read the source once, then write the target in as many calls as the caller likes."""

    def __init__(self) -> None:
        super().__init__()
        self.attend: Attend = attend  # replace it, and your function drives the model

    @abstractmethod
    def encode(self, source: Tensor) -> Any:
        """Read source ids (B, S), padded on the right, and return the state that decoding starts from."""

    @abstractmethod
    def decode(self, previous: Tensor, state: Any) -> tuple[Output, Any]:
        """Read target ids (B, T), predict the token after each, and return the state to go on from."""

    def forward(self, source: Tensor, previous: Tensor) -> Output:
        """Teacher forcing: `previous` is START and then the true target."""
        return self.decode(previous, self.encode(source))[0]
