"""Stores what a mention, and the message that it quotes, decided, and words the answer."""

from bot.chat.dingtalk.notices import notice
from bot.chat.dingtalk.translate import RobotMention, Utterance
from bot.services.chat.caller import Caller
from bot.services.chat.door import ChatServices
from bot.services.chat.events import MAX_MESSAGE_CHARACTERS, Message
from bot.services.reports.report import Report
from bot.services.reports.wording import Wording
from intents.model import CHAT_LIFETIME, Channel, Pointer, State


def capture(
    mention: RobotMention, group: Channel, sender: Caller, services: ChatServices
) -> Report | None:
    """Returns after the commit; None if no answer is due. Raises AnchorsError if not stored."""
    stored = services.store.messages
    messages = _messages(mention, group)
    changes = [services.worker.handle(message) for message in messages]
    now, language = services.clock(), services.settings.dingtalk.language
    # `dws` may have stored the same messages already, as private.
    opted_in = sum(stored.opt_in(message.pointer, now) for message in messages)
    found = {
        message.pointer.message: stored.of_message(message.pointer, now) for message in messages
    }
    if found.get(mention.own.id) and not opted_in and not any(each.added for each in changes):
        return None
    intents = list({intent.row: intent for each in found.values() for intent in each}.values())
    if not intents and mention.quote and not mention.quote.text:
        return notice("unreadable", language)
    if not intents and (obstacle := _obstacle(messages, services)):
        return notice(obstacle, language)
    if intents and not services.understanding.answers(sender.user):
        return None
    # A mention that restates or reverses its quote is one decision, not two.
    standing = [intent for intent in intents if intent.state is not State.SUPERSEDED]
    numbers = list(dict.fromkeys(intent.id for intent in standing or intents if intent.id))
    nothing = Report(Wording(language, now)("nothing_captured"))
    return services.understanding.reply(sender, numbers) or nothing


def _messages(mention: RobotMention, group: Channel) -> list[Message]:
    """The quote comes first, and the mention answers it, so that it can agree to a proposal."""
    said: list[tuple[Utterance, str | None]] = [(mention.own, None)]
    if mention.quote:
        said = [(mention.quote, None), (mention.own, mention.quote.id)]
    return [
        Message(
            pointer=Pointer(channel=group, message=each.id, thread=thread, opted_in=True),
            text=each.text,
            sent_at=each.sent_at,
            author=each.author,
        )
        for each, thread in said
        if each.text
    ]


def _obstacle(messages: list[Message], services: ChatServices) -> str | None:
    """Why nothing was stored, where "no decision found" would mislead."""
    if not messages:
        return "no_text"
    times = [message.sent_at for message in messages]
    if services.store.channels.is_paused(messages[0].pointer.channel.key, times):
        return "paused"
    if any(len(message.text) > MAX_MESSAGE_CHARACTERS for message in messages):
        return "too_long"
    return "too_old" if min(times) + CHAT_LIFETIME <= services.clock() else None
