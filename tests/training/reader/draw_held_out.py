"""Draws the held-out chat. It shows no message, and asks no detector.

Random windows give the rate of false alarms. Messages in which a fixed pattern finds a speaker
and a verb of change are drawn apart, to get enough decisions; each stratum's size is recorded.
"""

import random
import re

from tests.training.reader.sources import SOURCES

SEED = 15
WINDOW = 20
# The files of each community, how many windows, and how many messages with the pattern.
PLAN = {
    "fluid": (r"botbot\.me/fluid-(?:tech|work)/201[4-8]/", 60, 800),
    "coreruleset": (r"chat-archive-20", 40, 500),
    "qtox": (r"201[67]/", 25, 300),
}
# How many messages each has without and with the pattern, as `draw` counts them.
STRATA = {"fluid": (165_605, 3215), "coreruleset": (30_915, 988), "qtox": (34_550, 509)}
PATTERN = re.compile(
    r"\b(?:i|we|let'?s|i've|we've|i'll|we'll|i'm|we're)\b(?: \w+){0,2} (?:add|remov|delet|drop"
    r"|enabl|disabl|turn|upgrad|updat|bump|downgrad|mov|migrat|switch|replac|revert|roll|chang"
    r"|set|increas|rais|decreas|lower|reduc|install|keep|pin|stop|renam|deploy|configur)",
    re.IGNORECASE,
)
_BOT = re.compile(r"bot|github|travis|jenkins|qtox-git|notifico", re.IGNORECASE)


def draw(clones, name):
    """Pointers by sampling, and how many messages there are without and with the pattern."""
    source, (files, windows, singles) = SOURCES[name], PLAN[name]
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
    others = sorted(set(matching) - set(at_random))
    drawn = {
        "random": at_random,
        "pattern": sorted(chance.sample(others, min(singles, len(others)))),
    }
    return drawn, (len(everything) - len(matching), len(matching))
