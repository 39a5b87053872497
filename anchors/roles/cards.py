"""A role card: what is known of a file, in a twentieth of its tokens."""

from collections import Counter
from dataclasses import dataclass

from anchors.languages.registry import is_code
from anchors.roles.rules import UNKNOWN, FileRole, RoleRules, is_test, shipped_role
from anchors.roles.subject import Subject
from intents.vocabulary.tokens import parts_of

MAX_KEY_EXPORTS = 4
MAX_CRITICAL_DEPENDENCIES = 3
MAX_USERS = 2
_KEY_KINDS = ("class", "function")
_TEST_WORDS = frozenset({"test", "tests", "spec", "cy"})


@dataclass(frozen=True, slots=True)
class RoleCard:
    file: str
    role: str
    responsibility: str = ""
    key_exports: tuple[str, ...] = ()
    critical_dependencies: tuple[str, ...] = ()
    # Only in place of a role.
    used_by: tuple[str, ...] = ()

    @property
    def has_role(self) -> bool:
        return self.role != UNKNOWN.name

    def shortened(self) -> "RoleCard":
        exports = () if self.has_role else self.key_exports[:1]
        return RoleCard(self.file, self.role, key_exports=exports)


def role_card(file: Subject, rules: RoleRules, uses: Counter[str]) -> RoleCard:
    """`uses` has the number of edges to each of the file's symbols.

    The file's own first doc line is its responsibility, if it has one.
    """
    role = sure_role(file, rules)
    exports = [symbol for symbol in file.facts.symbols if "." not in symbol.name]
    exports.sort(key=lambda symbol: (-uses[symbol.name], symbol.kind not in _KEY_KINDS))
    # The packages that a role rule knows are the ones that reach outside the process.
    telling = [package for package in file.packages if rules.knows_package(package)]
    responsibility = file.facts.summary or role.responsibility
    if role == UNKNOWN and rules.learned == "all" and is_for_the_model(file.path):
        role = shipped_role(_guess(file)[0])
        responsibility = f"Guessed: {role.responsibility}"
    return RoleCard(
        file.path,
        role.name,
        responsibility,
        tuple(symbol.name for symbol in exports[:MAX_KEY_EXPORTS]),
        (*telling[:1], *file.dependencies)[:MAX_CRITICAL_DEPENDENCIES],
        tuple(file.users[:MAX_USERS]) if role == UNKNOWN else (),
    )


def sure_role(file: Subject, rules: RoleRules) -> FileRole:
    """UNKNOWN where a role would be wrong more than one time in ten."""
    if own := rules.teams_role(file.path, file.packages):
        return own
    if not is_for_the_model(file.path):
        role = rules.role_of(file.path)
        # A folder of tests also holds their data and helpers.
        return UNKNOWN if role.name == "test" and not _is_named_as_a_test(file.path) else role
    if rules.learned == "off":
        return UNKNOWN
    name, is_sure = _guess(file)
    return shipped_role(name) if is_sure else UNKNOWN


def is_for_the_model(path: str) -> bool:
    return is_code(path) and not is_test(path)


def _is_named_as_a_test(path: str) -> bool:
    words = parts_of(path.rpartition("/")[2].rpartition(".")[0])
    return is_code(path) and not _TEST_WORDS.isdisjoint((*words[:1], *words[-1:]))


def _guess(file: Subject) -> tuple[str, bool]:
    # Packs without a card for a source file never load the model.
    from anchors.roles.evidence import evidence_of
    from anchors.roles.learned import shipped_model

    model = shipped_model()
    guess = model.guess(evidence_of(file))
    return guess.role, model.is_sure_of(guess)
