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


def test_the_client_asks_for_what_the_full_install_does_or_less():
    full, client = (
        tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        for folder in (ROOT, ROOT / "deploy" / "client")
    )
    assert set(client["dependencies"]) < set(full["dependencies"])
    assert all(client[key] == full[key] for key in ("scripts", "requires-python"))
