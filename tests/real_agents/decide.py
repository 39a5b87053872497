"""Run by the scripted model, to have a decision made in the middle of a turn."""

from pathlib import Path

from tests.bot.agents.team import decide, live
from tests.repository import Repository

if __name__ == "__main__":
    decide(Repository(Path.cwd()), live("remove", "moment"))
