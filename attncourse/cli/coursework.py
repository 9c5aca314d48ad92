"""The commands for notebooks and exercises."""

import json
import sys
from argparse import Namespace

from tqdm import tqdm

from attncourse import workspace
from attncourse.errors import CourseError
from attncourse.exercises import catalogue, handouts
from attncourse.grading import report, submissions
from attncourse.grading.grader import Grader


def start(arguments: Namespace) -> None:
    added, kept = workspace.copy_notebooks(arguments.folder.expanduser())
    print(f"Your notebooks are in {arguments.folder}: {len(added)} added, {len(kept)} left as they were.")
    if arguments.no_launch:
        return
    print("Starting JupyterLab. If no browser opens, paste the address below into one. Ctrl-C stops it.", flush=True)
    workspace.run_jupyterlab(arguments.folder.expanduser())


def exercises(arguments: Namespace) -> None:
    if arguments.out or arguments.with_answers:
        if not (arguments.out and arguments.exercises):
            raise CourseError("A handout needs --exercises FILE and --out DIR. `attncourse start` copies the course's.")
        written = handouts.hand_out(arguments.exercises, arguments.out, answers=arguments.with_answers)
        print("To hand out:", ", ".join(map(str, written)))
        return
    found = catalogue.exercises(arguments.exercises).values()
    if arguments.json:
        print(json.dumps([{key: getattr(it, key) for key in ("name", "chapter", "title", "minutes")} for it in found]))
        return
    for it in found:
        print(f"{it.chapter or '':>2}  {it.name:<22}{it.minutes:>3} min  {it.title}")


def grade(arguments: Namespace) -> None:
    if arguments.csv:
        report.check_destination(arguments.csv)
    known = catalogue.exercises(arguments.exercises)
    found = submissions.gather(arguments.paths, known)
    marking = Grader(known, arguments.exercises, arguments.seconds).mark(found)
    marks = list(tqdm(marking, total=len(found), unit="notebook", leave=False, disable=None))
    for marked in marks:
        for problem in filter(None, [marked.submission.problem, *marked.problems]):
            print(report.printable(f"{marked.submission.path}: {problem}"), file=sys.stderr)
    rows = list(report.rows_of(marks, known))
    print(*map(report.printable, report.summary(rows)), sep="\n")
    if arguments.csv:
        report.write_csv(arguments.csv, rows)
