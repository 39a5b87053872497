"""Bolt's part: telling events, commands, clicks and searches apart."""

import logging
import re
from collections.abc import Callable
from typing import Any

from slack_bolt import App, BoltContext, BoltRequest
from slack_bolt.authorization import AuthorizeResult
from slack_sdk import WebClient

from bot.chat.slack.api import SILENT_LOGGER
from bot.chat.slack.connection import Envelope

_ANY = re.compile("")

Handler = Callable[[Envelope], None]

logger = logging.getLogger(__name__)


class Routes:
    """A handler takes over the duty to acknowledge. Whatever has none is acknowledged here."""

    def __init__(
        self,
        client: WebClient,
        *,
        event: Handler,
        command: Handler,
        click: Handler,
        search: Handler,
    ) -> None:
        self._app = App(
            name="slack_bolt",
            client=client,
            logger=SILENT_LOGGER,
            # The door has signed in already; Bolt would do so again on the socket's thread.
            authorize=lambda: AuthorizeResult(enterprise_id=None, team_id=None),
            # Listeners then run on the caller's thread, which keeps their order.
            process_before_response=True,
            ignoring_self_events_enabled=False,
        )
        self._app.event(_ANY)(_choosing(event))
        self._app.command(_ANY)(_choosing(command))
        self._app.block_action(_ANY)(_choosing(click))
        self._app.block_suggestion(_ANY)(_choosing(search))

    def dispatch(self, envelope: Envelope) -> None:
        chosen: list[Handler] = []
        try:
            body, context = dict(envelope.payload), {"chosen": chosen}
            self._app.dispatch(BoltRequest(mode="socket_mode", body=body, context=context))
        except Exception as error:
            logger.warning("skipped a malformed envelope (%s)", type(error).__name__)
        if chosen:
            chosen[0](envelope)
        else:
            envelope.acknowledge(None)


def _choosing(handler: Handler) -> Callable[..., Any]:
    def listener(context: BoltContext, ack: Callable[[], object]) -> None:
        context["chosen"].append(handler)
        ack()

    return listener
