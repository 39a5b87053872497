"""The product as a user sees it: its commands and their JSON."""

import json
import re
import shutil
from contextlib import chdir
from itertools import chain, zip_longest
from pathlib import Path

from click.testing import CliRunner

from bot.cli.main import main

_FROM_CHAT = re.compile(r"\b(in|from) chat\b")


class CommandError(Exception):
    pass


class Product:
    def __init__(self, checkout: Path, store: Path):
        self.checkout = checkout
        self.store = store
        store.mkdir(exist_ok=True)

    def run(self, *words, stdin=None, exit_codes=(0,)):
        variables = {"ANCHORS_STORE": f"sqlite:///{self.store / 'intents.db'}"}
        with chdir(self.checkout):
            result = CliRunner().invoke(main, words, input=stdin, env=variables)
        has_crashed = not isinstance(result.exception, SystemExit | None)
        if has_crashed or result.exit_code not in exit_codes:
            raise CommandError(
                words[0], repr(result.exception), result.stderr
            ) from result.exception
        return result.stdout

    def with_a_copy_of_the_store(self, store: Path):
        shutil.copytree(self.store, store)
        return Product(self.checkout, store)

    def say(self, message):
        self.run("replay", "-", stdin=json.dumps({"text": message, "user": "engineer"}))

    def decisions(self):
        """The named intents that came from chat."""
        intents = json.loads(self.run("intents", "--all", "--json"))
        return [each for each in intents if each["source"] == "chat" and each["state"] != "unnamed"]

    def pack(self):
        return json.loads(self.run("compress"))

    def findings(self):
        report = self.run("verify", "--json", exit_codes=(0, 1))
        return json.loads(report)["verification_report"]


def anchors_of(pack, tags):
    return [
        anchor
        for anchor in pack["intent_anchors"]
        if {anchor["tag"], *anchor.get("like", ())}.intersection(tags)
    ]


def likeliest_binds(anchors):
    """Three for the whole message: its decisions take turns."""
    in_turn = chain.from_iterable(zip_longest(*(each.get("binds", ()) for each in anchors)))
    return list(dict.fromkeys(filter(None, in_turn)))[:3]


def objection(findings, tags):
    """`fail`, `unknown` or None. Git's own intents may bear the same tag, and do not count."""
    statuses = {
        finding["status"]
        for finding in findings
        if finding["kind"] == "negative"
        and _FROM_CHAT.search(finding["evidence"])
        and any(
            re.search(rf"(?<![\w-]){re.escape(tag)}(?![\w-])", finding["evidence"]) for tag in tags
        )
    }
    return next((status for status in ("fail", "unknown") if status in statuses), None)
