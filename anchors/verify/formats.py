"""A report as text, JSON or SARIF."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from urllib.parse import quote

from anchors.markup import visible
from anchors.verify.report import CONSISTENCY, EXISTENCE, NEGATIVE, REMINDER, Finding, Status
from intents.release import VERSION

_RULES = {
    EXISTENCE: "The project's modules, symbols and config keys that new code uses exist",
    CONSISTENCY: "Calls fit today's signatures, and handlers report errors as their siblings do",
    NEGATIVE: "New code does not bring in what the team removes, avoids or migrates from",
    REMINDER: "A decision is about files that this change leaves alone",
}


def as_text(findings: Sequence[Finding]) -> str:
    rows = []
    for each in findings:
        place = ":".join(str(part) for part in (each.file, each.line) if part)
        place = place if each.file or not each.line else f"line {each.line}"
        rows.append(
            f"{each.status.upper():<7} {each.kind:<11} {place}{': ' * bool(place)}{each.evidence}"
        )
        rows += [f"{'':<19} {each.fix}"] * bool(each.fix)
    counts = Counter(each.status for each in findings)
    rows.append(f"{counts[Status.FAIL]} failed, {counts[Status.UNKNOWN]} unknown")
    return "".join(f"{visible(row)}\n" for row in rows)


def as_json(findings: Sequence[Finding]) -> str:
    return _dumped({"verification_report": [each.as_json() for each in findings]})


def as_sarif(findings: Sequence[Finding]) -> str:
    """Only findings in a file: GitHub refuses a result without a location."""
    rules = [{"id": kind, "shortDescription": {"text": rule}} for kind, rule in _RULES.items()]
    driver = {"name": "intent-anchors", "version": VERSION, "rules": rules}
    results = [
        {
            "ruleId": each.kind,
            "level": "error" if each.status is Status.FAIL else "note",
            "message": {"text": f"{each.evidence}. {each.fix}"},
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": quote(each.file or "stdin", errors="replace")},
                        "region": {"startLine": each.line},
                    }
                }
            ],
        }
        for each in findings
        if each.line
    ]
    notes = [
        {"level": "warning", "message": {"text": each.evidence}}
        for each in findings
        if not each.line and each.status is not Status.PASS
    ]
    invocation = {"executionSuccessful": True, "toolExecutionNotifications": notes}
    run = {"tool": {"driver": driver}, "invocations": [invocation], "results": results}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return _dumped({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _dumped(value: object) -> str:
    return visible(json.dumps(value, ensure_ascii=False)) + "\n"


FORMATS: dict[str, Callable[[Sequence[Finding]], str]] = {
    "text": as_text,
    "json": as_json,
    "sarif": as_sarif,
}
