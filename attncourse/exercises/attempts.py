"""Call an answer on one case, and bring back what happened as plain arrays."""

import contextlib
import copy
import inspect
import io
import warnings
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from attncourse.exercises.cases import Case
from attncourse.exercises.definitions import Exercise


class WrongParameters(Exception):
    """A module does not have the parameters that the task names."""


class Outcome(NamedTuple):
    value: Any = None  # an array, a tuple of them, or whatever else was returned
    error: BaseException | None = None
    changed: int | None = None  # the place of an argument that was changed
    printed: str = ""


@dataclass
class Bench:
    """One exercise, ready to try answers on."""

    exercise: Exercise

    @cached_property
    def _ours(self) -> dict[str, Any]:
        return self.exercise.run(f"{self.exercise.harness}\n{self.exercise.solution}")

    @property
    def solution(self) -> Any:
        return self._ours[self.exercise.symbol]

    def argument_names(self, case: Case) -> list[str]:
        function = self._ours[case.harness] if case.harness else getattr(self.solution, "forward", self.solution)
        return list(inspect.signature(function).parameters)[bool(case.harness or self.exercise.build) :]

    def arguments(self, case: Case) -> list[Any]:
        """The answer's own copies."""
        copies = list(copy.deepcopy(case.arguments))
        return [_tensor(item) for item in copies] if self.exercise.torch else copies

    def attempt(self, answer: Any, case: Case, arguments: list[Any] | None = None) -> Outcome:
        arguments, printed = arguments or self.arguments(case), io.StringIO()
        try:
            with contextlib.redirect_stdout(printed), warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore")
                returned = self._callable(answer, case)(*arguments)
                several = self.exercise.returns and isinstance(returned, tuple | list)
                value = tuple(map(plain, returned)) if several else plain(returned)
        except (Exception, SystemExit) as error:
            return Outcome(error=error, printed=printed.getvalue())
        return Outcome(value, None, self.first_changed(case, arguments), printed.getvalue())

    def first_changed(self, case: Case, arguments: list[Any]) -> int | None:
        pairs = enumerate(zip(self.arguments(case), arguments, strict=True))
        return next((place for place, (old, new) in pairs if not np.array_equal(plain(old), plain(new))), None)

    def _callable(self, answer: Any, case: Case) -> Callable[..., Any]:
        if case.harness:
            return lambda *arguments: self._ours[case.harness](answer, *arguments)
        return _filled(answer(*case.build), self.solution(*case.build)) if self.exercise.build else answer


def plain(value: Any) -> Any:
    """Tensors, lists and numbers become arrays. Anything else stays as it is."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        return value.float().numpy().astype(np.float16) if "bfloat" in str(value.dtype) else value.numpy()
    if isinstance(value, list | tuple):
        value = [plain(item) for item in value]
    with contextlib.suppress(ValueError):  # rows of unequal length
        if (array := np.array(value)).dtype.kind in "biufU":
            return array
        if isinstance(value, list | np.ndarray):
            with contextlib.suppress(TypeError):
                return array.astype(float)
    return value


def _tensor(item: Any) -> Any:
    import torch

    if not isinstance(item, np.ndarray):
        return item
    return torch.tensor(item, dtype=torch.get_default_dtype() if item.dtype.kind == "f" else None)


def _filled(module: Any, ours: Any) -> Any:
    """Give each parameter numbers that depend only on its name, so that two modules can be compared."""
    import torch

    if not isinstance(module, torch.nn.Module):
        raise WrongParameters("the class must be a subclass of nn.Module")
    theirs, wanted = ({name: tuple(p.shape) for name, p in each.named_parameters()} for each in (module, ours))
    for name in wanted | theirs:
        if f"{name}.weight" in theirs:
            raise WrongParameters(f"{name} is a layer, and this task wants a bare nn.Parameter")
        if name not in theirs:
            raise WrongParameters(f"the module has no parameter {name}. Make it as the task says, and share none")
        if name not in wanted:
            raise WrongParameters(f"the module has a parameter {name}, which the task does not ask for")
        if theirs[name] != wanted[name]:
            raise WrongParameters(f"the parameter {name} has shape {theirs[name]}, and should have {wanted[name]}")
    for name, parameter in module.named_parameters():
        if not parameter.any() and ours.get_parameter(name).any():
            raise WrongParameters(f"{name} starts as all zeros, and training may never move it. Use random numbers")
        numbers = np.random.default_rng(zlib.crc32(name.encode())).normal(scale=0.6, size=wanted[name])
        parameter.data = torch.tensor(numbers, dtype=parameter.dtype)
    return module.eval()
