import random

from sqlalchemy import event

from tests.benchmarks.busy_team import fill
from tests.bot.services.chat import INFRA, RAISE


def test_confirming_a_decision_does_not_walk_the_others(sqlite_chat):
    chat, steps = sqlite_chat, []

    @event.listens_for(chat.store.database.engine, "checkout")
    def count_steps(connection, *_):
        connection.set_progress_handler(lambda: steps.append(None), 1)

    def steps_to_confirm(text):
        chat.say(text)
        number = max(intent.id for intent in chat.intents())
        steps.clear()
        assert chat.reply(f"confirm {number}").report.title.startswith("Confirmed")
        return len(steps)

    alone = steps_to_confirm(RAISE)
    fill(chat.store, [INFRA], 1_000, 1_000, random.Random(1))
    assert steps_to_confirm("let's upgrade kafka") < 2 * alone
