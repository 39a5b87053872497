"""Precision and recall of the chat detector, beside two keyword baselines.

    python -m tests.benchmarks.detection [CLONE]... [--extra FILE] [--errors | --held-out]

Each CLONE is a local clone of a source in chat/README.md, which also says how scores are counted.
"""

from datetime import UTC, datetime
from pathlib import Path

import click

from intents.detect.detector import Detector, Turn
from intents.git import GitError, git_bytes
from intents.vocabulary.vocabulary import Vocabulary
from tests.benchmarks.chat.announcements import read_announcements
from tests.benchmarks.chat.baselines import BASELINES
from tests.benchmarks.chat.corpus import COMMUNITIES, read_community, read_json_lines
from tests.benchmarks.chat.phrasing import LANGUAGES, read_examples
from tests.benchmarks.chat.scoring import score_chat, score_phrasing, score_rule

ORDINARY_MESSAGES = 200
WRITTEN_AT = datetime(2025, 1, 1, tzinfo=UTC)
ROW = "  {:<19}{:>16}{:>16}{:>16}{:>24}"


@click.command(help=__doc__)
@click.argument("clones", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--extra",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Also score this file of labelled JSON lines.",
)
@click.option("--held-out", is_flag=True, help="Score the held-out sets, not the tuning sets.")
@click.option("--errors", is_flag=True, help="List the messages that the detector got wrong.")
def main(clones, extra, held_out, errors):
    if held_out and errors:
        raise click.UsageError("held-out messages are never listed; drop --errors")
    clone_of = {community_in(clone): clone for clone in clones}
    vocabulary = Vocabulary.load()
    for community in COMMUNITIES:
        if community.held_out != held_out:
            continue
        if clone := clone_of.get(community):
            report_chat(community.name, read_community(community, clone), vocabulary, errors)
        else:
            click.echo(f"{community.name}: skipped, no clone of {community.repository}", err=True)
    for path in extra:
        report_chat(path.name, read_json_lines(path), vocabulary, errors)
    for language in LANGUAGES:
        examples = read_examples(language, held_out=held_out)
        report_phrasing(f"model-written {language}", examples, vocabulary, errors)
    report_announcements(list(read_announcements(held_out=held_out)), vocabulary, errors)


def community_in(clone):
    for community in COMMUNITIES:
        try:
            answer = git_bytes(clone, "cat-file", "--batch-check", stdin=community.commit.encode())
        except GitError as error:
            raise click.UsageError(f"{clone}: {error}") from None
        if answer.split()[1] == b"commit":
            return community
    raise click.UsageError(f"{clone} holds none of the commits in chat/README.md")


def decisions_in(detector, text, *, conversation, number, speaker, at):
    turn = Turn(conversation=conversation, id=str(number), speaker=speaker, at=at, thread=None)
    return [finding.decision for finding in detector.read(turn, text)]


def report_chat(name, messages, vocabulary, errors):
    detector = Detector(vocabulary)
    readings = []
    for number, message in enumerate(messages):
        # An unsure message is still read, since it is context for the next one.
        decisions = decisions_in(
            detector,
            message.text,
            conversation=message.window,
            number=number,
            speaker=message.speaker,
            at=message.at,
        )
        if message.label != "unsure":
            readings.append((message, decisions))
    at_random = [reading for reading in readings if reading[0].window.startswith("random")]
    title = f"{name} ({len(messages) - len(readings)} unsure left out)"
    parts = [(title, readings, errors), (f"{name}, random windows only", at_random, False)]
    for heading, part, list_errors in parts:
        if part:
            texts = [(message.text, message.label == "decision") for message, _ in part]
            print_scores(heading, score_chat(part), texts, list_errors)


def report_phrasing(name, examples, vocabulary, errors):
    detector = Detector(vocabulary)
    found = [
        decisions_in(
            detector, example.text, conversation=str(n), number=n, speaker="u1", at=WRITTEN_AT
        )
        for n, example in enumerate(examples)
    ]
    texts = [(example.text, bool(example.expected)) for example in examples]
    print_scores(name, score_phrasing(zip(examples, found, strict=True)), texts, errors)


def report_announcements(announcements, vocabulary, errors):
    detector, captured, right = Detector(vocabulary), 0, 0
    click.echo(f"\nsettings announcements: {len(announcements)} messages")
    for n, each in enumerate(announcements):
        found = decisions_in(
            detector, each.text, conversation=str(n), number=n, speaker="u1", at=WRITTEN_AT
        )
        is_right = any(map(each.is_met_by, found))
        captured, right = captured + bool(found), right + is_right
        if errors and not is_right:
            click.echo(f"missed [{each.action}] {[d.tag for d in found]} {each.text!r}")
    total = len(announcements)
    click.echo(f"  captured {ratio(captured, total)}, with the right action {ratio(right, total)}")


def print_scores(title, detected, labelled_texts, errors):
    scores = {name: score_rule(rule, labelled_texts) for name, rule in BASELINES.items()}
    click.echo(f"\n{title}: {len(labelled_texts)} messages, {detected.expected} decisions")
    alarms = f"false alarms per {ORDINARY_MESSAGES}"
    click.echo(ROW.format("", "precision", "recall", "right action", alarms))
    for name, score in {"detector": detected, **scores}.items():
        cells = (
            ratio(score.correct, score.predicted),
            ratio(score.found, score.expected),
            ratio(score.actions_right, score.actions_judged),
            ratio(score.false_alarms, score.ordinary, per=ORDINARY_MESSAGES),
        )
        click.echo(ROW.format(name, *cells))
    if errors:
        for error, label, tags, text in sorted(detected.errors):
            click.echo(f"{error} [{label}] {tags} {text!r}")


def ratio(part, whole, per=1):
    return f"{per * part / whole:.2f} ({part}/{whole})" if whole else "-"


if __name__ == "__main__":
    main()
