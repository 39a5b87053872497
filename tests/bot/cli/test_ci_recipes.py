"""The steps of the recipes in deploy/ci, run as a runner would, and the SARIF that they leave."""

import json
import os
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml

from anchors.verify.formats import as_sarif
from anchors.verify.report import EXISTENCE, NEGATIVE, REMINDER, Finding, Status
from tests.anchors.verify.shop import FILES
from tests.daemon import ANCHORS

ROOT = Path(__file__).parents[3]
GITHUB = yaml.safe_load((ROOT / "deploy/ci/github-actions.yml").read_text(encoding="utf-8"))
GITLAB = yaml.safe_load((ROOT / "deploy/ci/gitlab-ci.yml").read_text(encoding="utf-8"))
STEPS = {step.get("name"): step for step in GITHUB["jobs"]["verify"]["steps"]}
SCRIPTS = {
    "github": STEPS["Verify"]["run"],
    "gitlab": GITLAB["anchors-verify"]["script"][-1].removeprefix("/tmp/anchors/bin/"),
}
SCHEMA = (
    ROOT / "deploy/shapes/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
)


@pytest.fixture
def shop(repository):
    repository.commit("Initial commit", FILES)
    repository.branch("feat/session")
    return repository


@pytest.fixture
def job(shop, tmp_path):
    """On a detached checkout. A fork's pull request gets empty values in place of secrets."""

    def run(forge, store=""):
        checkout = tmp_path / "checkout"
        shop.git("clone", "-q", ".", str(checkout))
        shop.git("-C", str(checkout), "switch", "-q", "--detach")
        variables = {
            "PATH": f"{ANCHORS.parent}:{os.environ['PATH']}",
            "RUNNER_TEMP": str(checkout),
            "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
            "BASE": "main",
            "CI_MERGE_REQUEST_DIFF_BASE_SHA": shop.git("rev-parse", "main"),
            "ANCHORS_STORE": store,
            "ANCHORS_STORE_TOKEN": "",
            "ANCHORS_REPOSITORY": "shop",
        } | dict.fromkeys(["BRANCH", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"], "feat/session")
        command = ["bash", "-e", "-c", SCRIPTS[forge]]
        options = {"cwd": checkout, "capture_output": True, "text": True}
        return subprocess.run(command, env=os.environ | variables, **options)

    return run


@pytest.mark.parametrize("forge", SCRIPTS)
def test_a_fault_fails_the_job_even_from_a_fork(shop, job, tmp_path, forge):
    shop.commit("Add a", {"shop/a b.py": "from shop.auth import verify_token\n"})
    done = job(forge)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "1 failed, 1 unknown")
    (result,) = json.loads((tmp_path / "checkout/anchors.sarif").read_text())["runs"][0]["results"]
    assert (result["ruleId"], result["level"]) == ("existence", "error")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "shop/a%20b.py"},
        "region": {"startLine": 1},
    }


# With no token, the address is never called.
@pytest.mark.parametrize("store", ["", "http://127.0.0.1"], ids=["no variable", "no secret"])
@pytest.mark.parametrize("forge", SCRIPTS)
def test_a_job_that_could_check_no_intent_says_so_loudly(job, tmp_path, forge, store):
    done = job(forge, store)
    assert "UNKNOWN negative" in done.stdout
    assert "PASS    negative" not in done.stdout
    if forge == "gitlab":
        assert done.returncode == GITLAB["anchors-verify"]["allow_failure"]["exit_codes"] == 3
    else:
        assert done.returncode == 0
        assert done.stdout.splitlines()[-1].startswith("::warning title=Decisions were not checked")
        assert "not checked" in (tmp_path / "summary").read_text()


@pytest.mark.parametrize("forge", SCRIPTS)
def test_a_job_with_its_store_is_quiet(shop, job, anchors, forge):
    anchors("add", "remove kafka on feat/session")
    done = job(forge, f"sqlite:///{shop.path}/.git/anchors/intents.db")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "0 failed, 0 unknown")


def test_installing_needs_nothing_that_a_fork_lacks():
    assert "ANCHORS_PACKAGE" in GITHUB["env"].keys() & GITLAB["anchors-verify"]["variables"].keys()
    needed = json.dumps([GITHUB["env"], STEPS["Install"]])
    assert ("vars." in needed, "secrets." in needed) == (False, False)


def test_sarif_fits_its_schema():
    if not SCHEMA.exists():
        pytest.skip("SARIF's schema: run `npm ci` in deploy/shapes, as .ci/run does")
    schema = json.loads(SCHEMA.read_text(encoding="utf-8-sig"))
    validator = jsonschema.validators.validator_for(schema)(schema)
    findings = [
        Finding(EXISTENCE, Status.FAIL, "`a` is not defined", "Use `b`.", "商城/a b#1.py", 3),
        Finding(EXISTENCE, Status.FAIL, "in the code given", line=1),
        Finding(REMINDER, Status.UNKNOWN, "left alone", "Look.", "bad\udcff.yaml", 1),
        Finding(NEGATIVE, Status.UNKNOWN, "intents are unavailable"),
        Finding(NEGATIVE, Status.PASS, "nothing is ruled out"),
    ]
    validator.validate(json.loads(as_sarif([])))
    report = json.loads(as_sarif(findings))
    validator.validate(report)
    report["runs"][0]["results"][0]["level"] = "fatal"
    assert not validator.is_valid(report)
