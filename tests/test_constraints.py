"""The pinned versions that CI and the container install."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PINS = (ROOT / "deploy" / "constraints.txt").read_text(encoding="utf-8")


def test_every_dependency_is_pinned_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    wanted = [*project["project"]["dependencies"], *project["dependency-groups"]["dev"]]
    pins = [line.split()[0].split("==") for line in PINS.splitlines() if not line.startswith("#")]
    unpinned = [
        each.name
        for each in map(Requirement, wanted)
        if not any(name == canonicalize_name(each.name) and v in each.specifier for name, v in pins)
    ]
    assert unpinned == [], "run the command at the top of deploy/constraints.txt"


def test_the_pins_name_no_index():
    assert "://" not in PINS
