import sys

import click

from bot.cli.options import config_option, config_path, json_option, print_json
from intents.errors import AnchorsError


@click.command()
@config_option
@click.argument("words", nargs=-1, metavar="[TEXT]")
@json_option
def detect_command(words: tuple[str, ...], as_json: bool) -> None:
    """Show what a message would give. Nothing is stored.

    Without TEXT, reads message lines from stdin as one conversation.
    """
    from bot.resources import Resources
    from bot.services.chat.interpreter import Interpreter
    from bot.services.chat.message_lines import BadLine, read_message_lines, typed_message
    from bot.wiring import make_catalog
    from intents.placed import by_decision, numbered
    from intents.store.briefing_json import intent_to_json

    with Resources(config_path()) as resources:
        catalog = make_catalog(resources)
        catalog.refresh()
        interpreter = Interpreter(resources.store_if_any(), resources.clock, catalog)
        messages = (
            [typed_message(" ".join(words), resources.clock)]
            if words
            else read_message_lines(sys.stdin.buffer, resources.clock)
        )
        for message in messages:
            if isinstance(message, BadLine):
                raise AnchorsError(str(message))
            captured = interpreter.read(message)
            intents = [one.intent for one in captured]
            if as_json:
                print_json({"decision": bool(intents), "intents": [*map(intent_to_json, intents)]})
                continue
            shown = (
                (each.tag if each.lead.decision.is_named else f"{each.tag} (unnamed)")
                + (f" on {each.lead.branch}" if each.lead.branch else "")
                + (
                    f" in {' and '.join(each.repositories)}"
                    if len(catalog.known.places) > 1
                    else ""
                )
                for each in by_decision(numbered(captured))
            )
            click.echo(", ".join(shown) or "no decision")
