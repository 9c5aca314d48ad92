"""Run each submission under a time limit, and compare its answers with the solutions here, out of its reach."""

import contextlib
import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from attncourse.exercises.attempts import Bench
from attncourse.exercises.checker import reference
from attncourse.exercises.comparing import same
from attncourse.exercises.definitions import Exercise
from attncourse.exercises.result import FAILED, Result
from attncourse.grading.submissions import Submission

TIMED_OUT, CRASHED, UNKNOWN = "timed out", "crashed", "unknown exercise"
START_UP = 120  # seconds for Python and torch to load, before any of the student's code runs
MOST_RESTARTS = 12
Event = dict[str, Any]


@dataclass
class Marked:
    submission: Submission
    results: dict[str, Result] = field(default_factory=dict)
    problems: dict[str, None] = field(default_factory=dict)  # what went wrong in its cells, in order and once each
    values: dict[str, Any] = field(default_factory=dict)  # what each passing answer returned


@dataclass
class Grader:
    known: Mapping[str, Exercise]
    private: Path | None = None
    seconds: float = 10  # for any one statement, or any one exercise's check
    seed: int = field(default_factory=lambda: secrets.randbits(32))
    _stopping: threading.Event = field(default_factory=threading.Event)

    def mark(self, submissions: Sequence[Submission]) -> Iterator[Marked]:
        expected = cache(lambda name: reference(Bench(self.known[name]), self.seed)[1])
        for name in {name for submission in submissions for name in submission.exercises} & self.known.keys():
            expected(name)  # first, so that a faulty solution is not blamed on a student
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
        try:
            for marked in pool.map(self._run, submissions):
                for name, result in marked.results.items():
                    if result.passed and not _agree(marked.values.get(name), expected(name)):
                        marked.results[name] = Result(FAILED, f"{name}: its results differ from the solution's.")
                yield marked
        finally:
            self._stopping.set()
            pool.shutdown(cancel_futures=True)

    def _run(self, submission: Submission) -> Marked:
        """After a step that hangs or crashes, start again without it."""
        marked, skip = Marked(submission), list[str]()
        for name in set(submission.exercises) - self.known.keys():
            marked.results[name] = Result(UNKNOWN, f"{name}: it is not one of the course's. Add --exercises FILE.")
        while waiting := [name for name in submission.exercises if name not in marked.results]:
            private = self.private and str(self.private.absolute())
            job = {"cells": submission.cells, "exercises": waiting, "skip": skip, "seed": self.seed, "private": private}
            events, status = self._watch(job)
            for event in events:
                if "problem" in event:
                    marked.problems[event["problem"]] = None
                elif event.get("exercise") in waiting:
                    marked.results[event["exercise"]] = Result(event["status"], event["message"])
                    marked.values[event["exercise"]] = event.get("values")
            last = next((event for event in reversed(events) if "step" in event), {"step": ""})
            why = f"ran for over {self.seconds:g} seconds" if status == TIMED_OUT else "crashed Python"
            if last["step"] in waiting:
                marked.results.setdefault(last["step"], Result(status, f"{last['step']}: it {why}."))
            elif last["step"] and len(skip) < MOST_RESTARTS and not self._stopping.is_set():
                marked.problems[f"{last['step']} {why}."] = None
                skip.append(last["step"])
            else:
                marked.results |= {name: Result(status, f"{name}: the notebook {why} too often.") for name in waiting}
        return marked

    def _watch(self, job: Event) -> tuple[list[Event], str]:
        """What a worker logged, and what stopped it if it did not finish."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            job_file, log, home = (Path(scratch, name) for name in ("job.json", "log", "home"))
            job_file.write_text(json.dumps(job), encoding="utf-8")
            log.touch()
            home.mkdir()
            command = [sys.executable, "-m", "attncourse.grading.worker", str(job_file), str(log)]
            quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            settings = os.environ | {"OMP_NUM_THREADS": "1", "MPLBACKEND": "Agg", "PYTHONIOENCODING": "utf-8"}
            process = subprocess.Popen(command, cwd=home, env=settings, start_new_session=True, **quiet)
            size, deadline = 0, time.monotonic() + START_UP
            while process.poll() is None and time.monotonic() < deadline and not self._stopping.wait(0.05):
                with contextlib.suppress(OSError):
                    if (now := log.stat().st_size) != size:
                        size, deadline = now, time.monotonic() + self.seconds
            status = TIMED_OUT if process.poll() is None else CRASHED
            with contextlib.suppress(OSError, AttributeError):  # and whatever it started, where groups exist
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.wait()
            return _events(log), status


def _events(log: Path) -> list[Event]:
    events = []
    with contextlib.suppress(OSError, ValueError):  # a kill may cut the last line short
        for line in log.read_bytes().splitlines():
            events.append(json.loads(line))
    return events


def _agree(values: Any, expected: list[Any]) -> bool:
    def restored(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(restored, value))
        return np.array(value["data"], dtype=value["dtype"]).reshape(value["shape"])

    try:
        return same(restored(values), tuple(expected))
    except (KeyError, TypeError, ValueError):
        return False
