"""Points a freeze at the folders, files and services that it is about, or at nothing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from intents.match.areas import Area, Areas, telling, words_of_name
from intents.match.words import singular
from intents.model import EVERYTHING, WHOLE_REPOSITORY, Decision, Key
from intents.vocabulary.lexicon import Kind, Term
from intents.vocabulary.tags import MAX_SUBJECT_WORDS
from intents.vocabulary.tokens import has_chinese, parts_of, tokenize
from intents.vocabulary.vocabulary import Vocabulary

MAX_AREAS = 12
# More folders than this with one name are different things, unless the nearest is near the top.
MAX_NAMESAKES = 2
MAX_HOME_DEPTH = 2
MAX_SPELLINGS = 64

_GRAMMAR = frozenset(
    {"the", "our", "a", "an", "to", "on", "in", "of", "for", "under", "inside", "whole", "entire"}
    | {"any", "all", "anything", "everything", "change"}
    | set("的整个里下目录文件夹")
)
_REPOSITORY = frozenset({"repo", "repository", "codebase"})
_CONFIG = frozenset({"config", "configuration", "conf", "setting"})
_CHART = frozenset({"chart", "helm"})
_SCHEMAS = (".sql", ".proto", ".graphql", ".prisma")
_CONFIG_FILE = re.compile(r"\.(?:ya?ml|json|toml|ini|conf|cfg|properties|env|tf|tfvars)$")
# Its children, and theirs, are named after what they configure or deploy.
_CONFIG_FOLDER = re.compile(
    r"(?:^|/)(?:charts?|helm|k8s|kubernetes|kustomize|manifests|deploy(?:ments?)?|docker|infra"
    r"|conf|configs?|env(?:ironment)?s|terraform|group_vars)/(?:[^/]+/)?[^/]+$"
)


def bind_freeze(
    decision: Decision, thing: str, repository: str, areas: Areas, vocabulary: Vocabulary
) -> Decision | None:
    """`thing` is message text. Every word of it must be in a path, and the tag is the path's."""
    pieces = [p for p in vocabulary.pieces(tokenize(thing)) if p not in _GRAMMAR]
    if not pieces or (isinstance(pieces[-1], Term) and pieces[-1].kind is Kind.QUANTITY):
        return None
    if decision.environment and not any(_is_environment(piece) for piece in pieces):
        pieces += vocabulary.pieces(tokenize(decision.environment))
    written = tuple(word for word in words_of_name(thing) if word not in _GRAMMAR)
    # As it was written first, unless that leaves out the environment.
    literal = [] if decision.environment or has_chinese(thing) else [written]
    found = []
    for words in filter(None, dict.fromkeys([*literal, *_spellings(pieces)])):
        if set(words) <= _REPOSITORY:
            return replace(decision, subjects=WHOLE_REPOSITORY, keys=(EVERYTHING,))
        if telling(set(words) - _REPOSITORY) == telling(words_of_name(repository)):
            return _frozen(decision, [EVERYTHING], words, repository)
        if keys := _areas_called(words, areas):
            found.append(_frozen(decision, keys, words, " ".join(map(str, keys))))
    # `postgresql/` says more than `postgres.yml`.
    return max(found, key=lambda each: _is_folder(each.keys[0]), default=None)


def frozen_at(decision: Decision, area: Key) -> Decision:
    """A person has picked the area. It names a decision that had no name."""
    name = area.name.removesuffix(".*").rpartition(".")[2].strip("*")
    name = name or area.path.rstrip("/").rpartition("/")[2]
    subjects = tuple(parts_of(name)[:MAX_SUBJECT_WORDS]) or WHOLE_REPOSITORY
    is_named = decision.is_named and decision.subjects != WHOLE_REPOSITORY
    subjects = decision.subjects if is_named else subjects
    return replace(decision, subjects=subjects, keys=(area,), amount=None)


def _is_environment(piece: Term | str) -> bool:
    return isinstance(piece, Term) and piece.kind is Kind.ENVIRONMENT


def _spellings(pieces: Sequence[Term | str]) -> Iterator[tuple[str, ...]]:
    """`k8s` may be `kubernetes`, and 支付 `payment`."""
    choices = [
        [piece] if isinstance(piece, str) else [piece.name, *filter(str.isascii, piece.aliases)]
        for piece in pieces
    ]
    return (words_of_name(" ".join(each)) for each in islice(product(*choices), MAX_SPELLINGS))


def _areas_called(words: tuple[str, ...], areas: Areas) -> list[Key]:
    spelled = areas.spelled(words)
    # `pay-service/` is a name, which the service has in other places too.
    if paths := [key for key in spelled if _depth(key) or not _is_folder(key)]:
        return paths[:1]
    wanted = telling(words)
    if "schema" in wanted:
        wanted -= {"database", "db"}
    found = {*areas.named(wanted)}
    if "schema" in wanted:
        found.update(areas.named(wanted - {"schema"} | {"migration"}))
    if not _CHART.isdisjoint(words) and wanted - _CHART:
        found = {a for a in areas.named(wanted - _CHART) if not _CHART.isdisjoint(a.around)}
    elif wanted & _CONFIG and wanted - _CONFIG:
        found.update(area for area in areas.named(wanted - _CONFIG) if not area.has_code)
    ordered = sorted(found, key=lambda area: (_depth(area.key), str(area.key)))
    # Tests and manuals are frozen only by the name of their folder at the top.
    return _one_thing(ordered) if found else spelled[:1]


def _one_thing(found: Sequence[Area]) -> list[Key]:
    """A service has one home, and may have its configuration in several places."""
    outer = [a for a in found if not any(b.key.holds(a.key.path) for b in found if b is not a)]
    settings = [area.key for area in outer if _is_configuration(area)]
    others = [area for area in outer if area.key not in settings]
    folders = [area.key for area in others if _is_folder(area.key)]
    homes = folders or [area.key for area in others if _may_be_a_home(area)]
    nearest = [key for key in homes if _depth(key) == _depth(homes[0])]
    rivals = nearest if homes and _depth(homes[0]) < MAX_HOME_DEPTH else homes
    keys = nearest + settings
    return keys if len(rivals) <= MAX_NAMESAKES and len(keys) <= MAX_AREAS else []


def _may_be_a_home(file: Area) -> bool:
    """A deep file that is only named after a service is likelier a client of it."""
    if file.has_code or file.key.path.endswith(_SCHEMAS):
        return len(file.own) > 1 or _depth(file.key) <= MAX_HOME_DEPTH
    return _depth(file.key) < MAX_HOME_DEPTH and bool(_CONFIG_FILE.search(file.key.path))


def _is_configuration(area: Area) -> bool:
    key = area.key
    if area.has_code or key.name != "*":
        return not area.has_code
    if not _is_folder(key) and not _CONFIG_FILE.search(key.path):
        return False
    return bool(_CONFIG_FOLDER.search(key.path.rstrip("/"))) or "/" not in key.path


def _is_folder(key: Key) -> bool:
    return key.path.endswith("/")


def _depth(key: Key) -> int:
    return key.path.rstrip("/").count("/")


def _frozen(decision: Decision, keys: Sequence[Key], words: Sequence[str], names: str) -> Decision:
    """The message's words that the repository has too, as it spells them, or that are known."""
    spelled = {word: word for term in decision.subjects for word in term.split("-")}
    spelled |= {singular(part): part for part in reversed(parts_of(names))}
    wanted = telling(set(words) - _REPOSITORY)
    subjects = [spelled[word] for word in dict.fromkeys(words) if word in wanted & spelled.keys()]
    named = tuple(subjects[:MAX_SUBJECT_WORDS]) or decision.subjects
    return replace(decision, subjects=named, keys=tuple(keys), environment=None)
