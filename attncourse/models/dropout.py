"""Dropout with cheaper random numbers. On a CPU, drawing one for each element is the slowest part of torch's."""

import torch
from torch import Tensor, nn


class Dropout(nn.Dropout):
    """Each 64-bit random number decides four elements."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p and input.is_cpu):
            return super().forward(input)
        bits = torch.empty((input.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
        lots = bits.view(torch.int16)[: input.numel()].view(input.shape)  # evenly spread from -2¹⁵ to 2¹⁵
        return input * (lots >= round((self.p - 0.5) * 2**16)).to(input.dtype).div_(1 - self.p)
