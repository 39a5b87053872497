"""Takes decisions from the store into the repository: as a commit's trailer, or a file of rules."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from bot.services.code.rules import own_rules_file
from bot.services.hooks.checkout import replace_file
from intents.errors import AnchorsError
from intents.history.extract.effects import TRAILER
from intents.model import RULES_FILE, Intent, Source, State
from intents.rules_file import read_rules, with_exported
from intents.vocabulary.tokens import fold


class Trailer(NamedTuple):
    line: str
    cautions: list[str]


class Export(NamedTuple):
    total: int
    added: list[str]
    removed: list[str]


def trailer_for(
    target: str, intents: Iterable[Intent], branch: str | None, repository: str | None = None
) -> Trailer | None:
    """None if no chat decision has that number or tag. `repository` is the one to commit in."""
    wanted = fold(target).strip("#[]").lower()
    from_chat = [intent for intent in intents if intent.source is Source.CHAT]
    # A row's number was the decision's, before its copies were joined.
    numbers = {i.id for i in from_chat if wanted in (str(i.id), str(i.row or i.id), i.tag)}
    found = [intent for intent in from_chat if intent.id in numbers]
    if not found:
        return None
    standing = [intent for intent in found if intent.state is not State.DISMISSED]
    if not standing:
        raise AnchorsError("that decision was dismissed; `anchors keep` brings it back")
    # Each repository's key may have given it another tag.
    standing = [intent for intent in standing if intent.repository == repository] or standing
    if not standing[0].decision.is_named:
        raise AnchorsError("that decision has no name yet; `anchors name` gives it one")
    return Trailer(f"{TRAILER}: {standing[0].tag}", list(_cautions(standing, branch, repository)))


def export_rules(
    top: Path, intents: Iterable[Intent], ever_held: Iterable[Intent] | None = None
) -> Export:
    """`intents` are those that a pack may carry, so a private channel's stay out.

    A store that may not be the team's ends only rules that are among those it has `ever_held`.
    """
    before = own_rules_file(top)
    if faults := read_rules(before).faults:
        raise AnchorsError(f"{RULES_FILE}: {faults[0]}; nothing was changed")
    rules = [intent for intent in intents if intent.standing]
    if not (rules or before):
        return Export(0, [], [])
    after = with_exported(before.decode(), rules).encode()
    written = read_rules(after)
    if written.faults:
        raise AnchorsError(f"{RULES_FILE} would be faulty, and is unchanged: {written.faults[0]}")
    if ever_held is not None:
        _refuse_to_end_others(read_rules(before).intents, [*written.intents, *ever_held])
    if after != before:
        replace_file(top / RULES_FILE, after)
    old, new = ({rule.tag for rule in each.intents} for each in (read_rules(before), written))
    return Export(len(written.intents), sorted(new - old), sorted(old - new))


def _refuse_to_end_others(rules: Iterable[Intent], known: Sequence[Intent]) -> None:
    # `name` changes a rule's tag, and leaves its time.
    tags, times = {i.tag for i in known}, {i.decided_at.replace(microsecond=0) for i in known}
    if others := [r.tag for r in rules if r.tag not in tags and r.decided_at not in times]:
        raise AnchorsError(
            f"this clone's own store does not know {others[0]}, so {RULES_FILE} is unchanged; "
            "run `anchors connect URL` to export the team's rules, or delete that one by hand"
        )


def _cautions(
    intents: Sequence[Intent], branch: str | None, repository: str | None
) -> Iterable[str]:
    first = intents[0]
    if repository not in (None, first.repository):
        yield f"It counts only in a commit to {', '.join(sorted({i.repository for i in intents}))}."
    if all(intent.sure_branch not in (None, branch) for intent in intents):
        yield f"It counts only in a commit on {first.sure_branch} or a long-lived branch."
    if first.channel and not first.channel.shared:
        yield "It was decided in a private channel. All who can read the commit will see its tag."
