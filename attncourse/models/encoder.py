"""The encoder that all recurrent translators share: one LSTM in each direction."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Encoded(NamedTuple):
    states: Tensor  # (B, S, width): h_j, one per source token
    summary: Tensor  # (B, width): each direction's last state, the fixed vector c
    mask: Tensor  # (B, 1, S): False at padding


class Encoder(nn.Module):
    """h_j = [rightward state at j; leftward state at j] (Bahdanau et al. 2015, §3.2)."""

    def __init__(self, embedding_width: int, width: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(embedding_width, width // 2, batch_first=True)
        self.leftward = nn.LSTM(embedding_width, width // 2, batch_first=True)

    def forward(self, embedded: Tensor, real: Tensor) -> Encoded:
        """embedded (B, S, embedding_width); real (B, S), False at the padding that ends shorter sentences."""
        last = real.sum(dim=1, keepdim=True) - 1  # (B, 1)
        rows = torch.arange(len(real), device=real.device).unsqueeze(1)
        places = torch.arange(real.shape[1], device=real.device)
        # Reverse each sentence but leave its padding at the end, so neither LSTM reads padding before a word.
        mirror = torch.where(real, last - places, places)  # (B, S)
        rightward = self.rightward(embedded)[0]
        leftward = self.leftward(embedded[rows, mirror])[0]
        return Encoded(
            states=torch.cat([rightward, leftward[rows, mirror]], dim=-1),
            summary=torch.cat([rightward[rows, last], leftward[rows, last]], dim=-1).squeeze(1),
            mask=real.unsqueeze(1),
        )
