"""Decisions that English states with no verb of change: "no more redis", "tracing is off now"."""

from collections.abc import Callable, Iterator, Sequence

from intents.detect.clause import Clause, Frame
from intents.detect.english.frames import VerbGroup, verb_group
from intents.detect.english.objects import FINITE, Predicate, read_predicate
from intents.detect.verbs import change_named_by
from intents.detect.words import Word, roles_in
from intents.model import Action

_ACTION_BY_COMPLEMENT = {
    "banned": Action.AVOID,
    "required": Action.ENABLE,
    "present": Action.ADD,
    "gone": Action.REMOVE,
    "true": Action.ENABLE,
    "false": Action.DISABLE,
    "number": Action.UPDATE,
}
LONGEST_TERSE_SUBJECT = 4
_UNSETTLED = frozenset({"condition", "wh", "hedge", "hearsay", "doubt"})
_TELLING = frozenset({"announce", "until", "please", "time", "now", "still", "symptom", "because"})
_BEFORE_RULE = ("pause", "so", "filler", "please", "and")
_UNREAL = frozenset({"not", "past", "could", "would", "should"})


def verbless_clauses(words: Sequence[Word], *, beside_verb: bool) -> Iterator[Clause]:
    roles = roles_in(words)
    if not _UNSETTLED.isdisjoint(roles):
        return
    usable = _PATTERNS if beside_verb else _ALL_PATTERNS
    triggers = usable.keys() & roles
    if "arrow" in triggers and sum(word.has("arrow") for word in words) > 1:
        # A chain such as "client -> proxy -> app" changes nothing.
        triggers.remove("arrow")
    for index, word in enumerate(words if triggers else ()):
        if triggers.isdisjoint(word.roles):
            continue
        readings = (read(words, index) for role, read in usable.items() if role in word.roles)
        if clause := next(filter(None, readings), None):
            clause.cues |= {f"sentence:{role}" for role in roles & _TELLING}
            yield clause


def _prohibition(words: Sequence[Word], index: int) -> Clause | None:
    if words[index].has("nobody") or (index and not words[index - 1].has(*_BEFORE_RULE)):
        return None
    predicate = read_predicate(words, index + 1)
    if not predicate.slot("theme") or any(w.has(*FINITE) for w in words[predicate.end :][:1]):
        return None
    clause = _clause(words, index, predicate.end, Action.AVOID, words[index].text, Frame.RULE)
    clause.theme, clause.scope = predicate.slot("theme"), predicate.slot("scope")
    return clause


def _forbidden_deed(words: Sequence[Word], index: int) -> Clause | None:
    """Some verbs decide something only when negated: "never log secrets"."""
    group = verb_group(words, index)
    if words[index].verb or not _forbids(group):
        return None
    predicate = read_predicate(words, index + 1)
    alters = words[index].has("alters")
    action = Action.UPDATE if alters else Action.AVOID
    clause = _clause(words, group.start, predicate.end, action, "forbiddable", Frame.RULE)
    clause.theme = predicate.slot("theme") or predicate.slot("target")
    if not alters:
        clause.theme = [words[index], *clause.theme]
    clause.scope, clause.negated = predicate.slot("scope") + predicate.slot("with"), alters
    return clause


def _forbids(group: VerbGroup) -> bool:
    roles = group.roles
    if roles & {"past", "have", "would", "could", "second"} or roles >= {"do", "must"}:
        return False
    if group.subject and group.subject[0].has("nobody"):
        return True
    if group.is_bare and not roles & {"must", "will", "should", "decided", "lets"}:
        return any(
            word.text == "never" or word.has("do", "cease") for word in group.helpers
        ) and roles != {"do"}
    return "not" in roles and bool(roles & {"must", "will", "should", "decided", "lets"})


def _planned_change(words: Sequence[Word], index: int) -> Clause | None:
    """Reads "the postgres upgrade is scheduled"."""
    group = verb_group(words, index)
    action = change_named_by(group.subject[-1]) if group.subject else None
    if action is None or "be" not in group.roles or group.roles & _UNREAL:
        return None
    clause = _clause(words, group.start, index + 1, action, "planned", Frame.PASSIVE)
    predicate = read_predicate(group.subject[:-1], 0)
    _fill(clause, predicate.slot("theme"), predicate)
    clause.cues.add("verb:swaps")
    return clause


def _performed_change(words: Sequence[Word], index: int) -> Clause | None:
    """Reads "I did the postgres upgrade"."""
    group, predicate = verb_group(words, index), read_predicate(words, index + 1)
    theme = predicate.slot("theme")
    action = change_named_by(theme[-1]) if theme else None
    if action is None or group.subject or group.roles & {*_UNREAL, "second", "third"}:
        return None
    clause = _clause(words, group.start, predicate.end, action, "performed", Frame.COMMIT)
    _fill(clause, theme[:-1], predicate)
    return clause


def _requirement(words: Sequence[Word], index: int) -> Clause | None:
    """Reads "every call must have a timeout"."""
    group, predicate = verb_group(words, index), read_predicate(words, index + 1)
    theme = predicate.slot("theme")
    if not _is_noun_phrase(group.subject) or not _is_noun_phrase(theme) or group.roles & _UNREAL:
        return None
    clause = _clause(words, group.start, predicate.end, Action.ADD, words[index].text, Frame.RULE)
    clause.theme, clause.scope = theme, list(group.subject)
    if group.subject[0].has("determiner"):
        clause.cues.add(f"subject={group.subject[0].text}")
    return clause


def _new_level(words: Sequence[Word], index: int) -> Clause | None:
    """Reads "pool down to 20"."""
    group, predicate = _copula(words, index), read_predicate(words, index + 1)
    has_value = "number" in roles_in(predicate.slot("target"))
    if group is None or predicate.slot("theme") or not has_value:
        return None
    clause = _clause(words, group.start, predicate.end, Action.UPDATE, "level", Frame.STATE)
    _fill(clause, group.subject, predicate)
    clause.cues |= {f"helper:{helper}" for helper in group.roles}
    return clause


def _new_platform(words: Sequence[Word], index: int) -> Clause | None:
    """Reads "we're on helm 3 now", "the workers are now on fargate", "we need to be on 3.2"."""
    if not index or not words[index - 1].has("be", "adverb"):
        return None
    group, predicate = verb_group(words, index), read_predicate(words, index + 1)
    is_news = "be" in group.roles and "now" in roles_in(words[group.start : predicate.end])
    platform = predicate.slot("theme")
    is_due = group.roles >= {"must", "be"} and "number" in roles_in(platform)
    if not (is_news or is_due) or group.roles & _UNREAL or not _is_noun_phrase(platform, "number"):
        return None
    frame = Frame.NEED if is_due else Frame.STATE
    clause = _clause(words, group.start, predicate.end, Action.MIGRATE, "be on", frame)
    clause.theme, clause.target = list(group.subject), platform
    clause.cues.add("verb:advances")
    return clause


def _new_state(words: Sequence[Word], index: int) -> Clause | None:
    """Reads "X is off now", "X is banned", "X is now 30s"."""
    word, group = words[index], _copula(words, index)
    if group is None or (word.has("number") and "be" not in group.roles):
        return None
    role = next(role for role in _ACTION_BY_COMPLEMENT if role in word.roles)
    predicate = read_predicate(words, index + 1)
    if (word.verb and role != "gone") or (word.has("particle") and predicate.slot("theme")):
        return None
    frame = Frame.RULE if role in ("banned", "required") or "must" in group.roles else Frame.STATE
    clause = _clause(words, group.start, predicate.end, _ACTION_BY_COMPLEMENT[role], role, frame)
    _fill(clause, group.subject, predicate)
    clause.target = [word, *predicate.slot("theme")] if role == "number" else []
    clause.cues |= {f"helper:{helper}" for helper in group.roles}
    clause.cues |= {"resumes"} if words[index - 1].text == "back" else set()
    return clause


def _copula(words: Sequence[Word], index: int) -> VerbGroup | None:
    """The "X is" before a complement. A short X may leave out the "is": "tracing off"."""
    group = verb_group(words, index - (index > 0 and words[index - 1].text == "back"))
    if not group.subject or group.subject[0].has("none") or group.roles & _UNREAL:
        return None
    is_terse = len(group.subject) <= LONGEST_TERSE_SUBJECT and _is_noun_phrase(group.subject)
    return group if "be" in group.roles or is_terse else None


def _is_noun_phrase(words: Sequence[Word], *also: str) -> bool:
    return any(word.is_noun or word.has(*also) for word in words) and all(
        word.has("noun", "determiner", *also) or (word.is_noun and not word.verb) for word in words
    )


def _choice(words: Sequence[Word], index: int) -> Clause | None:
    """Reads "argon2 instead of bcrypt"."""
    group, predicate = verb_group(words, index), read_predicate(words, index + 1)
    if group.roles or not _is_noun_phrase(group.subject) or words[index].text == "not":
        return None
    clause = _clause(words, group.start, predicate.end, Action.ADD, words[index].text, Frame.STATE)
    clause.theme, clause.rival = list(group.subject), predicate.slot("theme")
    return clause


def _fill(clause: Clause, theme: Sequence[Word], predicate: Predicate) -> None:
    clause.theme, clause.scope = list(theme), predicate.slot("scope")
    clause.source, clause.target = predicate.slot("source"), predicate.slot("target")
    clause.rival = predicate.slot("rival")


def _shorthand(words: Sequence[Word], index: int) -> Clause | None:
    """Reads "redis pool 20 -> 50", "postgres it is"."""
    start = index
    while start and not words[start - 1].has("pause", "filler", "so", "agree"):
        start -= 1
    predicate = read_predicate(words, start)
    if words[index].has("chosen"):
        clause = _clause(words, start, index + 1, Action.ADD, "it is", Frame.JOINT)
        clause.theme = list(words[start:index])
        ends = all(word.has("pause", "so", "filler") for word in words[index + 1 : index + 2])
        return (
            clause
            if ends
            and clause.theme
            and clause.theme[-1].roles <= {"identifier"}
            and words[start].text != "here"
            else None
        )
    assigns = words[index].text == "=" and "now" not in roles_in(words)
    if predicate.end <= index or assigns:
        return None
    clause = _clause(words, start, predicate.end, Action.UPDATE, "->", Frame.TERSE_REPORT)
    clause.theme = predicate.slot("theme") or list(words[:start])
    clause.source, clause.target = predicate.slot("source"), predicate.slot("target")
    clause.cues.add("verb:becomes")
    if not any(word.has("number") for word in clause.target):
        clause.cues.add("arrow-without-value")
    return clause


def _clause(
    words: Sequence[Word], start: int, end: int, action: Action, lemma: str, frame: Frame
) -> Clause:
    span = words[start].tokens[0].start, words[end - 1].tokens[-1].end
    cues = {"verbless", f"lemma:{lemma}"}
    return Clause(
        "en",
        action,
        lemma,
        frame,
        *span,
        verb_at=span[0],
        words=list(words[start:end]),
        earlier=list(words[:start]),
        cues=cues,
    )


# By the role that may open each. For one word, the first pattern that fits counts.
_Pattern = Callable[[Sequence[Word], int], Clause | None]
_PATTERNS: dict[str, _Pattern] = {
    "none": _prohibition,
    "forbiddable": _forbidden_deed,
    "planned": _planned_change,
    "performs": _performed_change,
    "acquires": _requirement,
    "higher": _new_level,
    "lower": _new_level,
}
_ALL_PATTERNS: dict[str, _Pattern] = {
    **_PATTERNS,
    "platform": _new_platform,
    **dict.fromkeys(_ACTION_BY_COMPLEMENT, _new_state),
    "arrow": _shorthand,
    "chosen": _shorthand,
    "rival": _choice,
}
