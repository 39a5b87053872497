"""A role card: what a file is for, in a twentieth of its tokens."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from anchors.languages.facts import FileFacts
from anchors.roles.rules import UNKNOWN, FileRole, RoleRules, shipped_role

MAX_KEY_EXPORTS = 4
MAX_CRITICAL_DEPENDENCIES = 3
_KEY_KINDS = ("class", "function")


@dataclass(frozen=True, slots=True)
class RoleCard:
    file: str
    role: str
    responsibility: str = ""
    key_exports: tuple[str, ...] = ()
    critical_dependencies: tuple[str, ...] = ()

    def shortened(self) -> "RoleCard":
        return RoleCard(self.file, self.role)


def role_card(
    path: str,
    facts: FileFacts,
    rules: RoleRules,
    packages: Sequence[str],
    dependencies: Mapping[str, int],
    uses: Counter[str],
) -> RoleCard:
    """`dependencies` has the number of edges to each file; `uses`, to each of this one's symbols.

    The file's own first doc line is its responsibility, if it has one.
    """
    role = rules.role_of(path, packages)
    if role == UNKNOWN and rules.learned != "off":
        role = _learned_role(path, facts, packages, rules)
    exports = [symbol for symbol in facts.symbols if "." not in symbol.name]
    exports.sort(key=lambda symbol: (-uses[symbol.name], symbol.kind not in _KEY_KINDS))
    # The packages that a role rule knows are the ones that reach outside the process.
    telling = [package for package in packages if rules.knows_package(package)]
    files = sorted(dependencies, key=lambda file: (-dependencies[file], file))
    return RoleCard(
        path,
        role.name,
        facts.summary or role.responsibility,
        tuple(symbol.name for symbol in exports[:MAX_KEY_EXPORTS]),
        (*telling[:1], *files)[:MAX_CRITICAL_DEPENDENCIES],
    )


def _learned_role(
    path: str, facts: FileFacts, packages: Sequence[str], rules: RoleRules
) -> FileRole:
    # Packs whose files the rules cover never load the model.
    from anchors.roles.evidence import evidence_of
    from anchors.roles.learned import shipped_model

    model = shipped_model()
    guess = model.guess(evidence_of(path, facts, packages))
    if guess.lead < model.confident_lead and rules.learned != "all":
        return UNKNOWN
    role = shipped_role(guess.role)
    return role._replace(responsibility=f"Guessed: {role.responsibility}")
