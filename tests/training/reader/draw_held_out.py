"""Draws the held-out chat. It shows no message, and asks no detector.

Random windows give the rate of false alarms. Every message in which a fixed pattern finds a verb
of change is drawn too, to get enough decisions; each stratum's size is recorded.
"""

import random
import re

from tests.training.reader.sources import SOURCES

SEED = 16
WINDOW = 20
# The files of each community, and how many windows.
PLAN = {
    "jquery": (r"#jquery-infrastructure/", 45),
    "rust": (r"zulip_json/242791-t-infra/", 40),
    "raku": (r"raku-(?:land|doc)/", 20),
}
# How many messages each has without and with the pattern, as `draw` counts them.
STRATA = {"jquery": (20_327, 749), "rust": (11_475, 655), "raku": (9087, 363)}
_VERB = (
    r"(?:add|remov|delet|drop|enabl|disabl|turn|upgrad|updat|bump|downgrad|mov|migrat|switch"
    r"|replac|revert|roll|chang|set|increas|rais|decreas|lower|reduc|install|keep|pin(?!g)|stop"
    r"|renam|deploy|configur|block|shut|kill|resiz)"
)
# "I'll just remove", "ok, removed", "has been removed", "don't remove".
PATTERN = re.compile(
    rf"\b(?:i|we|let'?s|i've|we've|i'll|we'll|i'm|we're)\b(?: \w+){{0,2}} {_VERB}"
    rf"|^(?:\w+[,:]? )?{_VERB}\w?(?:ed|ing)\b"
    rf"|\b(?:been|now|just|also|already|and) {_VERB}\w?ed\b"
    rf"|\b(?:gonna|going to|ill|im|ive|don'?t|won'?t) {_VERB}",
    re.IGNORECASE,
)
_BOT = re.compile(r"bot|b-ot|commit|github|travis|jenkins|^geth", re.IGNORECASE)


def draw(clones, name):
    """Pointers by sampling, and how many messages there are without and with the pattern."""
    source, (files, windows) = SOURCES[name], PLAN[name]
    chance = random.Random(f"{SEED} {name}")
    paths = source.git(clones, "ls-tree", "-r", "--name-only", source.commit).splitlines()
    everything = [
        (path, position, bool(PATTERN.search(text)))
        for path in paths
        if re.match(files, path)
        for position, (speaker, text) in source.posts(clones, path).items()
        if text and not _BOT.search(speaker)
    ]
    starts = chance.sample(range(0, len(everything) - WINDOW, WINDOW), windows)
    at_random = [row for start in sorted(starts) for row in everything[start : start + WINDOW]]
    matching = [row for row in everything if row[2]]
    drawn = {"random": at_random, "pattern": sorted(set(matching) - set(at_random))}
    return drawn, (len(everything) - len(matching), len(matching))
