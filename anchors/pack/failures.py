"""Summarises a failed CI run from its JUnit XML or its log. No message or value is copied."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from anchors.history.calls import repository_path
from anchors.languages.registry import LANGUAGES
from intents.errors import AnchorsError
from intents.vocabulary.vocabulary import Vocabulary

MAX_FILE_BYTES = 50 * 1024 * 1024
MAX_LINE_LENGTH = 500
MAX_FAILURE_LINES = 2_000
MAX_LISTED = 8
# A terminal leaves a few; an archive or UTF-16 has more.
_STRAY_NULS = 4

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_FAILURE_WORDS = (b"fail", b"error", b"exception", b"panic", b"fatal")
_FAILURE = re.compile(r"\bFAIL(?:ED)?\b|\bERROR\b|\berror\b[: \]]|\w(?:Error|Exception)\b|\bpanic:")
_ERROR_TYPE = re.compile(r"\b(?:[A-Z]\w{0,60}(?:Error|Exception)|TS\d{4,5}|panic)\b")
_FAILED_TEST = re.compile(r"(?:--- FAIL: |FAILED \S+::|^FAIL: |^ERROR: (?=test))(\w{1,100})")
_PATH = re.compile(r"[\w@./-]+")


class FailureSummary(NamedTuple):
    # Failed test cases in a report; lines that tell of a failure in a log.
    failures: int
    error_types: list[str]
    tests: list[str]
    files: list[str]
    # Only terms of the lexicon, so that a secret in a log cannot become one.
    keywords: list[str]


def summarise_failures(file: Path, paths: Collection[str]) -> FailureSummary:
    """`paths` are the repository's files. Raises AnchorsError for an unreadable report."""
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise AnchorsError(f"cannot read {file}: {error.strerror}") from None
    if len(content) > MAX_FILE_BYTES:
        raise AnchorsError(f"{file} is larger than {MAX_FILE_BYTES // 2**20} MB; give its end only")
    if file.suffix.lower() == ".xml" or b"<testsuite" in content[:1000]:
        return _from_junit(file, content, paths)
    if content[:1000].count(b"\0") > _STRAY_NULS:
        raise AnchorsError(f"{file} is not UTF-8 text; unpack it, or save it as UTF-8")
    suspects = (line[:MAX_LINE_LENGTH] for line in content.splitlines())
    lines = [
        text
        for line in suspects
        if any(map(line.lower().__contains__, _FAILURE_WORDS))
        if _FAILURE.search(text := _COLOUR.sub("", line.decode("utf-8-sig", errors="replace")))
    ]
    tests = [name for line in lines for name in _FAILED_TEST.findall(line)]
    return _summary(len(lines), tests, lines, paths)


def _from_junit(file: Path, content: bytes, paths: Collection[str]) -> FailureSummary:
    if b"<!ENTITY" in content.replace(b"\0", b""):
        raise AnchorsError(f"{file} declares XML entities, which no JUnit report needs")
    try:
        root = ElementTree.fromstring(content.lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise AnchorsError(f"{file} is not valid XML: {error}") from None
    if not root.tag.rpartition("}")[2].startswith("testsuite"):
        raise AnchorsError(f"{file} is not a JUnit report: it has no <testsuite>")
    tests, lines = [], []
    for case in root.iterfind(".//{*}testcase"):
        if problems := [*case.iterfind("{*}failure"), *case.iterfind("{*}error")]:
            # Without its parameters, which are values.
            tests.append(case.get("name", "").partition("[")[0].strip()[:100])
            module = case.get("classname", "")
            files = (module.replace(".", "/") + language.endings[0] for language in LANGUAGES)
            lines.append(" ".join([case.get("file", ""), module, *files]))
        for problem in problems:
            told = f"{problem.get('type', '')} {problem.get('message', '')}\n{problem.text or ''}"
            lines += (line[:MAX_LINE_LENGTH] for line in told.splitlines())
    return _summary(len(tests), tests, lines, paths)


def _summary(
    failures: int, tests: list[str], lines: list[str], paths: Collection[str]
) -> FailureSummary:
    lines = lines[-MAX_FAILURE_LINES:]
    vocabulary = Vocabulary.load()
    words = (word for line in lines for word in _PATH.findall(line.replace("\\", "/")))
    return FailureSummary(
        failures,
        _commonest(name for line in lines for name in _ERROR_TYPE.findall(line)),
        _commonest(tests),
        _commonest(repository_path(word, paths) for word in words),
        _commonest(term for line in lines for term in vocabulary.terms_in(line)),
    )


def _commonest(names: Iterable[str | None]) -> list[str]:
    return [name for name, _ in Counter(filter(None, names)).most_common(MAX_LISTED)]
