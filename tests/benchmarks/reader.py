"""Scores the detector on chat that is labelled with spans, and that it was not trained on.

python -m tests.benchmarks.reader CLONES [--errors]
python -m tests.benchmarks.reader CLONES --held-out    # totals only, never messages
"""

import argparse
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from intents.detect.detector import Detector, Turn
from intents.model import Action, words_of
from intents.reading.statement import Role, Stance
from intents.vocabulary.vocabulary import Vocabulary
from tests.training.reader.draw_held_out import PATTERN, STRATA
from tests.training.reader.labels import LABELS, is_for_validation, read_labels
from tests.training.reader.sources import SOURCES

START = datetime(2025, 3, 3, 9, tzinfo=UTC)
CONTEXT = 2
PRONOUNS = {"it", "that", "this", "them", "those", "these", "one", "它", "这个", "那个"}
# Labellers use these for one another.
ALIKE = [{Action.MIGRATE, Action.REPLACE}, {Action.ADD, Action.ENABLE}]
ALIKE += [{Action.REMOVE, Action.DISABLE}, {Action.REVERT, Action.DOWNGRADE}]
RISING = {Action.ADD, Action.ENABLE, Action.INCREASE, Action.UPGRADE}
FALLING = {Action.REMOVE, Action.DISABLE, Action.DECREASE, Action.DOWNGRADE}
_conversations = count()


def settled(message):
    return [s for s in message.statements if s.stance is not Stance.PROPOSED]


def named(statement, text):
    roles = (Role.THING, Role.LEFT, Role.ADOPTED)
    spans = [span for role in roles for span in statement.texts(role, text)]
    return [span for span in spans if span.lower() not in PRONOUNS]


def is_scored(message):
    """As in the older sets, proposals and changes named only by a pronoun are left out."""
    names = any(named(statement, message.text) for statement in settled(message))
    return not message.is_unsure and (names or not message.statements)


def detected(message, detector, clones):
    """What the message itself gives, after the messages just before it."""
    texts = [message.text]
    if message.pointer and SOURCES[message.source].is_chat:
        path, position = message.pointer
        posts = SOURCES[message.source].posts(clones, path)
        texts[:0] = [text for at, (_, text) in posts.items() if at < position][-CONTEXT:]
    conversation = str(next(_conversations))
    for number, text in enumerate(texts):
        # With one speaker, nothing is agreed to.
        turn = Turn(conversation, str(number), "u1", START + timedelta(seconds=number))
        findings = detector.read(turn, text)
    return [finding.decision for finding in findings]


def meets(decision, statement, text, vocabulary):
    """The action, and every known word of the thing, of what is left and of what is adopted."""
    is_ruled_out = statement.stance is not Stance.DECIDED
    action = (decision.forbids or Action.AVOID) if is_ruled_out else decision.action
    alike = action is statement.action or {action, statement.action} in ALIKE
    terms = [term for span in named(statement, text) for term in vocabulary.terms_in(span)]
    has_words = words_of(tuple(terms)) <= decision.words
    return is_ruled_out == (decision.action is Action.AVOID) and alike and has_words


def distorts(decision, message, vocabulary):
    """Whether a tag says the opposite, or takes away a product where a part of it was meant."""
    for statement in settled(message):
        spans = named(statement, message.text)
        terms = {term for span in spans for term in vocabulary.terms_in(span)}
        if meets(decision, statement, message.text, vocabulary):
            return False
        if not terms & {*decision.subjects, *decision.leaves}:
            continue
        left = vocabulary.terms_in(" ".join(statement.texts(Role.LEFT, message.text)))
        pair = {decision.action, statement.action}
        is_decided = statement.stance is Stance.DECIDED
        if (
            (is_decided and pair & RISING and pair & FALLING)
            or (is_decided and decision.forbids is statement.action)
            or (not is_decided and decision.action is statement.action is not Action.AVOID)
            or (decision.leaves and set(left) & set(decision.subjects) - set(decision.leaves))
        ):
            return len(settled(message)) == 1
        takes_away = decision.action in (Action.REMOVE, Action.DISABLE)
        if takes_away and len(spans) == 1 and {*decision.subjects} < terms:
            return len(decision.subjects) == 1 and vocabulary.kind(*decision.subjects) == "product"
    return False


def tally(readings, vocabulary, errors):
    counts = Counter()
    for message, found in readings:
        wanted = settled(message)
        met = [[meets(d, s, message.text, vocabulary) for s in wanted] for d in found]
        bent = sum(distorts(decision, message, vocabulary) for decision in found)
        counts["decisions" if wanted else "ordinary"] += 1
        counts["found" if wanted else "false alarms"] += bool(found)
        counts.update(right=any(map(any, met)), distorted=bent, tags=len(found))
        counts.update(right_tags=sum(map(any, met)), statements=len(wanted))
        counts.update(met=sum(map(any, zip(*met, strict=True))))
        if errors and (bent or not all(map(any, met)) or (wanted and not found)):
            labels = [(str(s.stance)[0], str(s.action), *named(s, message.text)) for s in wanted]
            tags = [f"{decision.tag} {decision.confidence}" for decision in found]
            print("  DISTORTED" if bent else " ", labels, tags, repr(message.text))
    return counts


def report(name, c):
    def share(part, whole):
        return f"{part / whole:.3f} ({part}/{whole})" if whole else "-"

    print(
        f"{name}: precision {share(c['found'], c['found'] + c['false alarms'])}, "
        f"recall {share(c['found'], c['decisions'])}, "
        f"false alarms {share(c['false alarms'], c['ordinary'])}, "
        f"right tag {share(c['right'], c['found'])}, distorted {share(c['distorted'], c['tags'])}"
    )
    if name.startswith("written"):
        precision, recall = share(c["right_tags"], c["tags"]), share(c["met"], c["statements"])
        print(f"  tag by tag: precision {precision}, recall {recall}")


def report_weighted(messages, readings):
    """Each message stands for as many as its stratum has for every one drawn."""

    def stratum(message):
        return message.source, bool(PATTERN.search(message.text))

    drawn, c = Counter(map(stratum, messages)), Counter()
    for message, found in readings:
        source, matches = stratum(message)
        c[bool(settled(message)), bool(found)] += STRATA[source][matches] / drawn[source, matches]
    hits, misses, alarms = c[True, True], c[True, False], c[False, True]
    print(
        f"weighted to the whole channels: precision {hits / (hits + alarms):.3f}, recall "
        f"{hits / (hits + misses):.3f}, {200 * alarms / (alarms + c[False, False]):.2f} in 200"
    )


def messages_to_score(clones, held_out):
    for folder in ["held_out"] if held_out else ["validation", "training"]:
        for path in sorted((LABELS / folder).glob("*.tsv")):
            messages = read_labels(path, clones)
            yield from (m for m in messages if folder != "training" or is_for_validation(m.text))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="holds a clone of each source, as OWNER+NAME")
    shown = parser.add_mutually_exclusive_group()
    shown.add_argument("--held-out", action="store_true")
    shown.add_argument("--errors", action="store_true")
    options = parser.parse_args()
    vocabulary, groups = Vocabulary.load(), defaultdict(list)
    detector = Detector(vocabulary)
    messages = list(messages_to_score(options.clones, options.held_out))
    for message in filter(is_scored, messages):
        reading = message, detected(message, detector, options.clones)
        groups[message.source].append(reading)
        if message.pointer:
            groups["all real"].append(reading)
            groups[f"all real, {message.sampling}"].append(reading)
    for name, readings in sorted(groups.items()):
        report(name, tally(readings, vocabulary, options.errors and not name.startswith("all")))
    if options.held_out:
        report_weighted([m for m in messages if m.pointer], groups["all real"])


if __name__ == "__main__":
    main()
