"""Ranks the files that are likely to change along with the given ones."""

import math
import tomllib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import filterfalse, islice
from pathlib import Path

from anchors import weights
from anchors.pack.code import Code, Focus, is_source
from anchors.pack.scoring import Evidence, best_first, log_odds, shares
from anchors.pack.touched import How
from anchors.pack.witness import Seed, Witness
from anchors.pack.words import Edit, read_words, words_in
from anchors.text import text_of
from intents.model import Intent, Source

WEIGHTS_FILE = Path(__file__).with_name("related_weights.toml")
MAX_RELATED_FILES = 12
MAX_BUSY_FILES = 30
MAX_FILES_READ = 80
# The newest of the branch's intents say what it is doing now.
MAX_GUIDING_INTENTS = 3
_DESCRIBING = (Source.COMMIT, Source.PULL_REQUEST)


def seeds_of(focus: Focus, intents: Iterable[Intent] = ()) -> list[Seed]:
    own = filter(_describes_the_work, intents)
    newest = sorted(own, key=lambda intent: (intent.decided_at, intent.tag))[-MAX_GUIDING_INTENTS:]
    purpose = {word for intent in newest for word in intent.decision.words}

    def broken(path: str) -> list[str]:
        touches = focus.touched.get(path, ())
        names = (t.name for t in touches if t.has_new_signature or t.how is How.REMOVED)
        return [name.rpartition(".")[2] for name in names]

    return [Seed(path, focus.edits.get(path), broken(path), purpose) for path in focus.seeds]


def seed_at(code: Code, path: str, symbol: str | None) -> Seed:
    """A file, or one of its symbols as if that were rewritten."""
    found = next((each for each in code.index.facts(path).definitions if each.name == symbol), None)
    if found is None:
        return Seed(path)
    lines = text_of(code.index.read(path)).split("\n")[found.line - 1 : found.end_line]
    return Seed(path, Edit(words_in(lines)), [found.name.rpartition(".")[2]])


def _describes_the_work(intent: Intent) -> bool:
    """A decision from chat or a review is bound to its files instead, which is stricter."""
    is_own = bool(intent.branch) and not intent.has_landed
    return is_own and not intent.decision.is_rule and intent.source in _DESCRIBING


def related_files(
    code: Code, seeds: Sequence[Seed], known: Collection[str] = ()
) -> dict[str, float]:
    """Each file's relevance, best first, but for seeds and `known`. With no seeds: the hottest."""
    if not seeds:
        return {path: share for path, share in _hottest(code).items() if path not in known}
    relevance = weighed(gather(code, seeds, known)[1], fitted_weights()["final"])
    return {path: relevance[path] for path in best_first(relevance)}


def gather(
    code: Code, seeds: Sequence[Seed], known: Collection[str] = ()
) -> tuple[list[dict[str, Evidence]], list[dict[str, Evidence]]]:
    """For each seed: the evidence on all candidates, and on the best once those have been read."""
    witness, given = Witness(code), [seed.path for seed in seeds]
    signals = [(seed, witness.signals(seed)) for seed in seeds]
    unread = [
        witness.evidence(seed, found, witness.nominees(found).difference(given, known))
        for seed, found in signals
    ]
    best = best_first(weighed(unread, fitted_weights()["shortlist"]), MAX_FILES_READ)
    texts = read_words(code.index, [*given, *best])
    return unread, [
        witness.evidence(seed, found | witness.from_words(seed, texts), best)
        for seed, found in signals
    ]


def quick_relevance(witness: Witness, path: str) -> dict[str, float]:
    """Without reading any file."""
    signals = witness.signals(seed := Seed(path))
    found = witness.evidence(seed, signals, witness.nominees(signals) - {path})
    return weighed([found], fitted_weights()["shortlist"])


def weighed(
    by_seed: Iterable[Mapping[str, Evidence]], fitted: Mapping[str, float]
) -> dict[str, float]:
    """Each seed has one share of relevance to give out."""
    relevance: dict[str, float] = defaultdict(float)
    for found in by_seed:
        for path, share in shares({p: log_odds(found[p], fitted) for p in found}).items():
            least = weights.MIN_OWN_TEST_SHARE if _is_own_test(found[path]) else 0.0
            relevance[path] += max(share, least)
    return relevance


@cache
def fitted_weights() -> dict[str, dict[str, float]]:
    return tomllib.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))


def _is_own_test(evidence: Evidence) -> bool:
    is_near = evidence.get("user") or evidence.get("same_folder")
    return bool(evidence["test"] and evidence["name_overlap"] == 1 and is_near)


def _hottest(code: Code) -> dict[str, float]:
    heat = {path: code.heat.of(path) for path in filter(is_source, code.index.paths)}
    scores = {path: heat[path] + math.log1p(len(code.dependents(path))) for path in heat}
    ranked = best_first(scores)
    main = list(islice(filterfalse(code.is_bystander, ranked), MAX_BUSY_FILES))
    best = shares({path: scores[path] for path in main or ranked[:MAX_BUSY_FILES]})
    return {path: best[path] for path in best_first(best)}
