"""One thing that a change did, and how it is worded."""

from enum import Enum
from typing import NamedTuple


class EditKind(Enum):
    """A sentence that opens with its verb, and how much it says about the change."""

    ADD = "Add {names}[ to {place}]", 6.0
    REMOVE = "Remove {names}[ from {place}]", 5.0
    RENAME = "Rename {names} to {other}", 7.0
    MOVE = "Move {names} to {other}", 5.5
    ADD_PARAMETER = "Add parameter{s} {names}[ to {place}]", 5.0
    REMOVE_PARAMETER = "Remove parameter{s} {names}[ from {place}]", 4.5
    ADD_FIELD = "Add {names}[ to {place}]", 4.6
    REMOVE_FIELD = "Remove {names}[ from {place}]", 4.1
    RAISE = "Raise {other} when {names}[ in {place}]", 4.4
    RETURN = "Return early when {names}[ in {place}]", 4.3
    CHECK = "Check {names}[ in {place}]", 4.2
    RECHECK = "Check {names} instead of {other}[ in {place}]", 4.2
    UNCHECK = "Remove the check for {names}[ from {place}]", 3.2
    CATCH = "Handle {names}[ in {place}]", 4.0
    REPLACE = "Use {names} instead of {other}[ in {place}]", 3.8
    USE = "Use {names}[ in {place}]", 3.0
    DISUSE = "Remove {names}[ from {place}]", 2.8
    RETYPE = "Change the type{s} of {names}", 2.6
    UPDATE = "Update {names}[ in {place}]", 2.0
    INCREASE = "Increase {names}[ in {place}]", 5.0
    DECREASE = "Decrease {names}[ in {place}]", 5.0
    ENABLE = "Enable {names}[ in {place}]", 5.0
    DISABLE = "Disable {names}[ in {place}]", 5.0
    UPGRADE = "Upgrade {names}", 4.0
    DOWNGRADE = "Downgrade {names}", 4.0
    ADD_DEPENDENCY = "Add {names} to the dependencies", 3.9
    REMOVE_DEPENDENCY = "Remove {names} from the dependencies", 3.9
    IMPORT = "Update the imports of {names}", 1.2
    DOCUMENT = "Update the docs of {names}", 1.1
    FORMAT = "Reformat {names}", 0.5
    ADD_FILE = "Add {names}", 3.0
    REMOVE_FILE = "Remove {names}", 3.0
    UPDATE_FILE = "Update {names}", 1.0
    ADD_TESTS = "Add tests in {names}", 3.0
    UPDATE_TESTS = "Update the tests in {names}", 2.0

    def __init__(self, wording: str, weight: float) -> None:
        self.wording = wording
        self.weight = weight


class SummaryEdit(NamedTuple):
    kind: EditKind
    # An identifier, a config key, a condition or a file's name.
    name: str
    path: str
    # The symbol that holds it; empty for the file itself.
    place: str = ""
    # The new name, what was replaced, or what is raised.
    other: str = ""
    # Beside others of its kind: a private helper says less than an export.
    emphasis: float = 1.0
