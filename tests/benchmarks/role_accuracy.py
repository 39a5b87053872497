"""How many files are given a role, how often it is right, and what the model costs.

    python -m tests.benchmarks.role_accuracy CLONES

CLONES holds the held-out repositories of roles/README.md.
"""

import random
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median, quantiles

import click

from anchors.roles.cards import role_card
from anchors.roles.learned import WEIGHTS, shipped_model
from anchors.roles.rules import UNKNOWN, RoleRules
from tests.benchmarks.roles.corpus import HELD_OUT, read_examples

RESAMPLES = 2000
LANGUAGES = {"py": "Python", "go": "Go", "java": "Java"}
LANGUAGES |= dict.fromkeys(("ts", "tsx", "mts", "cts"), "TypeScript")
LANGUAGES |= dict.fromkeys(("js", "jsx", "mjs", "cjs"), "JavaScript")


@click.command(help=__doc__)
@click.argument("clones", type=click.Path(exists=True, path_type=Path))
def main(clones):
    started = time.process_time()
    shipped_model()
    loading = time.process_time() - started
    examples = list(read_examples(HELD_OUT, clones))
    source, seconds = answers([e for e in examples if e.is_source], RoleRules())
    report("source files", source)
    report("other files", answers([e for e in examples if not e.is_source], RoleRules())[0])
    everything = RoleRules([{"learned": "all"}])
    report("source files, learned = all", answers([e for e, _ in source], everything)[0])
    for title, key in (("language", language_of), ("repository", lambda e: e.repository)):
        click.echo(f"source files by {title}: right, given a role, all")
        for name in sorted({key(example) for example, _ in source}):
            click.echo(f"  {name:<32} {counts([pair for pair in source if key(pair[0]) == name])}")
    click.echo(
        f"{WEIGHTS.stat().st_size / 1e6:.1f} MB; CPU time: {loading * 1000:.0f} ms to load, "
        f"{median(seconds) * 1000:.1f} ms a card, {max(seconds) * 1000:.1f} ms at most"
    )


def answers(examples, rules):
    """Each example with the role on its card, and the time that each card took."""
    pairs, seconds = [], []
    for example in examples:
        started = time.process_time()
        pairs.append((example, role_card(example.file, rules, Counter()).role))
        seconds.append(time.process_time() - started)
    return pairs, seconds


def language_of(example):
    return LANGUAGES.get(example.file.path.rpartition(".")[2], "other")


def counts(pairs):
    right = sum(role == example.label for example, role in pairs)
    return right, sum(role != UNKNOWN.name for _, role in pairs), len(pairs)


def report(title, pairs):
    """Files of one repository are alike, so the 95% intervals resample whole repositories."""
    by_repository = defaultdict(list)
    for pair in pairs:
        by_repository[pair[0].repository].append(pair)
    tallies, chance = [counts(own) for own in by_repository.values()], random.Random(0)
    totals = [
        [sum(column) for column in zip(*chance.choices(tallies, k=len(tallies)), strict=True)]
        for _ in range(RESAMPLES)
    ]
    whole = counts(pairs)
    for name, part, of in (("precision", 0, 1), ("coverage", 1, 2)):
        low, *_, high = quantiles((total[part] / total[of] for total in totals), n=40)
        share = f"{whole[part]} of {whole[of]}, {whole[part] / whole[of]:.1%}"
        click.echo(f"{title}, {name}: {share} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()
