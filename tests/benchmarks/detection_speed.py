"""Messages a second on one core, and how the time grows with a message's length.

    python -m tests.benchmarks.detection_speed [CLONES]

CLONES holds a clone of duraspace/irclogs, as OWNER+NAME, to time real chat too. Times are CPU time.
"""

import resource
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click

from intents.detect.detector import MAX_MESSAGE, Detector, Turn
from intents.vocabulary.vocabulary import Vocabulary
from tests.intents.detect.phrasing import LANGUAGES, read_phrasing
from tests.training.reader.labels import LABELS, read_labels

START = datetime(2025, 1, 1, tzinfo=UTC)
MESSAGES = 500
GROWTH = 8
REPOSITORY_NAMES = 50_000
HOSTILE_REPEATS = (
    *("raise ", "let's raise the redis pool and ", "we will not ", "no ", "is off ", "1 -> "),
    *(
        "drop redis, ",
        "and add ",
        "把",
        "调大",
        "把redis调大然后",
        "加，",
        "a",
        "A",
        "aB",
        "a-",
        "1.",
    ),
    *("sysctl a=1 ", "helm upgrade --set a=1,", "kubectl -a scale ", "set global a=1\n"),
    *("no, ", "pool down to 5 ", "a over ", "[ ", "did the upgrade ", "不用", "3改5"),
    *("`", '"', "'a ", "~a", "_", "@", ":a", "http://", " ", "\n", "> \n", "."),
)


@click.command(help=__doc__)
@click.argument("clones", required=False, type=click.Path(exists=True, path_type=Path))
def main(clones):
    click.echo(f"peak memory before the first message: {peak_megabytes()} MB")
    for language, text in (("English", "let's raise the pool"), ("Chinese", "把超时调大")):
        click.echo(f"first {language} message, with loading: {seconds_to_read([text]):.2f} s")
    click.echo(f"peak memory of the process so far: {peak_megabytes()} MB")
    sets = {f"model-written {name}": read_phrasing(name) for name in LANGUAGES}
    if clones:
        chat = read_labels(LABELS / "training" / "duraspace.tsv", clones)
        sets["real chat, at random"] = [m for m in chat if m.sampling == "random"]
        sets["real chat, with change verbs"] = [m for m in chat if m.sampling == "verb"]
    for name, messages in sets.items():
        texts = [messages[number % len(messages)].text for number in range(MESSAGES)]
        length = sum(map(len, texts)) / MESSAGES
        rate = MESSAGES / seconds_to_read(texts)
        click.echo(f"{name}: {rate:,.0f} a second, {length:.0f} characters each")
    report_hostile_repeats()
    report_large_vocabulary()


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def report_hostile_repeats():
    rows = []
    for unit in HOSTILE_REPEATS:
        text = unit * (MAX_MESSAGE // len(unit))
        whole = seconds_to_read([text])
        rows.append(
            (whole / (GROWTH * seconds_to_read([text[: len(text) // GROWTH]])), whole, unit)
        )
    ratio, _, unit = max(rows)
    click.echo(f"worst time a character at {GROWTH} times the length: {ratio:.2f}x ({unit!r})")
    _, seconds, unit = max(rows, key=lambda row: row[1])
    click.echo(f"slowest {MAX_MESSAGE:,} characters: {seconds:.2f} s ({unit!r})")


def report_large_vocabulary():
    syllables = [consonant + vowel for consonant in "bdgklmnprst" for vowel in "aeiou"]
    names = [f"{a}{b}{c}Handler" for a in syllables for b in syllables for c in syllables]
    started = time.process_time()
    Vocabulary.load(repository_names=names[:REPOSITORY_NAMES])
    click.echo(f"loading {REPOSITORY_NAMES:,} names: {time.process_time() - started:.2f} s")


def seconds_to_read(texts):
    started = time.process_time()
    detector = Detector(Vocabulary.load())
    for number, text in enumerate(texts):
        at = START + timedelta(seconds=number)
        detector.read(Turn("infra", str(number), f"u{number % 3}", at), text)
    return time.process_time() - started


if __name__ == "__main__":
    main()
