"""The table of rates, and the list of misses."""

from collections.abc import Callable
from math import sqrt
from typing import NamedTuple

from tests.benchmarks.settings.play import STAGES

_Z_95 = 1.96
_NAME_WIDTH = 40


class Measure(NamedTuple):
    heading: str
    meaning: str
    stage: str
    # An outcome's trials, each true or false.
    trials: Callable


MEASURES = (
    Measure("named", "captured and named", "capture", lambda o: [bool(o.tags)]),
    Measure("pack", "in a new branch's pack", "bind", lambda o: [o.is_in_pack]),
    Measure("file@3", "right file among three", "bind", lambda o: [o.has_right_file]),
    Measure("key@3", "right key among three", "bind", lambda o: [o.has_right_key(3)]),
    Measure("key@1", "right key first", "bind", lambda o: [o.has_right_key(1)]),
    Measure(
        "old@3",
        "key@3, without cases that add a key",
        "bind",
        lambda o: [] if o.case.adds_a_key else [o.has_right_key(3)],
    ),
    Measure(
        "old@1",
        "key@1, without cases that add a key",
        "bind",
        lambda o: [] if o.case.adds_a_key else [o.has_right_key(1)],
    ),
    Measure("ceiling", "a key is read on a labelled line", "bind", lambda o: [bool(o.right_binds)]),
    Measure("record", "recorded under a bland message", "undo", lambda o: [o.is_recorded]),
    Measure("flag", "undoing it is flagged", "undo", lambda o: [bool(o.objection)]),
    Measure("fail", "  as fail", "undo", lambda o: [o.objection == "fail"]),
    Measure("unknown", "  as unknown", "undo", lambda o: [o.objection == "unknown"]),
    Measure(
        "wrong",
        "unrelated commits that record or fail it",
        "unrelated",
        lambda o: [pair.is_wrong for pair in o.pairs],
    ),
    Measure(
        "doubt",
        "unrelated commits that get an unknown",
        "unrelated",
        lambda o: [pair.objection == "unknown" for pair in o.pairs],
    ),
)


def count(measure, outcomes):
    trials = [trial for outcome in outcomes for trial in measure.trials(outcome)]
    return sum(trials), len(trials)


def wilson(hits, total):
    middle = hits + _Z_95**2 / 2
    spread = _Z_95 * sqrt(hits * (total - hits) / total + _Z_95**2 / 4)
    return max(0, middle - spread) / (total + _Z_95**2), (middle + spread) / (total + _Z_95**2)


def table(outcomes, until):
    measures = [each for each in MEASURES if _reaches(until, each.stage)]
    groups = {}
    for name_of in (lambda o: o.repository, lambda o: o.case.language, lambda o: "all"):
        for outcome in outcomes:
            groups.setdefault(name_of(outcome), []).append(outcome)
    yield _row("", ["cases", *(measure.heading for measure in measures)])
    for name, group in groups.items():
        counts = (count(measure, group) for measure in measures)
        yield _row(name, [len(group), *(f"{hits / n:.1%}" if n else "-" for hits, n in counts)])
    yield "\nOverall, with 95% Wilson intervals:"
    for measure in measures:
        hits, total = count(measure, outcomes)
        if total:
            low, high = wilson(hits, total)
            rate = f"{hits:4}/{total:<4}{hits / total:7.1%}  {low:.1%} to {high:.1%}"
            yield f"{measure.heading:9}{measure.meaning:42}{rate}"


def _reaches(until, stage):
    return STAGES.index(stage) <= STAGES.index(until)


def _row(name, cells):
    return f"{name:{_NAME_WIDTH}}" + "".join(f"{cell:>8}" for cell in cells)


def failure(outcome, until):
    """What went wrong in a case, or nothing."""
    case = outcome.case
    steps = {"named": outcome.tags}
    if _reaches(until, "bind"):
        steps |= {"pack": outcome.is_in_pack, "file": outcome.has_right_file}
        if not case.adds_a_key:
            steps |= {"key@3": outcome.has_right_key(3), "key@1": outcome.has_right_key(1)}
    if _reaches(until, "undo"):
        steps |= {"record": outcome.is_recorded, "flag": outcome.objection}
    wrong = [pair for pair in outcome.pairs if pair.is_wrong]
    steps |= {"unrelated": not wrong, "error": not outcome.error}
    if missed := [step for step, passed in steps.items() if not passed]:
        places = [f"{path}:{n}" for path, lines in case.lines.items() for n in sorted(lines)]
        yield f"{outcome.repository} {case.commit[:10]} {case.action}, missed: {' '.join(missed)}"
        yield f"  said   {case.message}"
        yield f"  tags   {' '.join(outcome.tags)}"
        yield from (f"  bound  {bind}" for bind in outcome.binds)
        yield from (f"  wanted {place}" for place in outcome.right_binds or places)
        for pair in wrong:
            yield f"  {pair.commit[:10]} {'records' if pair.is_recorded else 'fails'} it"
        if outcome.error:
            yield f"  error  {outcome.error}"
