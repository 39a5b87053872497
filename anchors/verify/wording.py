"""How a finding speaks of a decision."""

from intents.model import RULES_FILE, BranchRule, Intent, Source

_GIVEN_BY_NAME = (BranchRule.NAMED, BranchRule.MOVED)


def described(intent: Intent) -> str:
    origin = "a standing rule" if intent.standing else f"from a {intent.source.replace('_', ' ')}"
    if intent.source is Source.CHAT and not intent.standing:
        origin = "reported in chat" if intent.is_unconfirmed else "decided in chat"
    return f"`{intent.tag}` ({origin})"


def against(what: str, intent: Intent, doubt: str) -> str:
    return f"{what}, against {described(intent)}" + f"; but {doubt}" * bool(doubt)


def how_to_drop(intent: Intent) -> str:
    if intent.is_from_rules_file:
        return f" If the rule does not hold, first take it out of {RULES_FILE}, and merge that."
    is_droppable = intent.source is Source.CHAT
    return f" If the decision does not hold, `/anchors drop {intent.id or 'ID'}`." * is_droppable


def why_unconfirmed(intent: Intent) -> str:
    """Empty for a decision that was confirmed, kept, recorded or given its branch by name."""
    is_hearsay = intent.is_unconfirmed and intent.branch_rule not in _GIVEN_BY_NAME
    # A freeze holds on every branch.
    lacking = "confirmed the freeze" if intent.decision.is_freeze else "named this branch in chat"
    return f"nobody {lacking}" * is_hearsay
