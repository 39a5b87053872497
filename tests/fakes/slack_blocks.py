"""Slack's limits on messages, views and menus, from https://docs.slack.dev/reference/block-kit/blocks."""

import json


def refusal(message):
    """The error that Slack would answer with, or None."""
    blocks = message.get("blocks") or []
    if not blocks and not message.get("text"):
        return "no_text"
    if len(json.dumps(blocks, ensure_ascii=False, separators=(",", ":"))) > 13_000:
        return "msg_blocks_too_long"
    return None if _blocks_fit(blocks, 50) else "invalid_blocks"


def view_refusal(view):
    if len(json.dumps(view)) > 250_000:
        return "view_too_large"
    is_home = view.get("type") == "home" and len(view.get("private_metadata", "")) <= 3000
    return None if is_home and _blocks_fit(view["blocks"], 100) else "invalid_arguments"


def offered(answer):
    """The options in the answer to a search. Slack shows none if any is past a limit."""
    assert len(answer) == 1
    groups = answer.get("option_groups", [])
    options = answer.get("options", [option for group in groups for option in group["options"]])
    assert all(_plain_fits(group["label"], 75) and group["options"] for group in groups)
    assert len(options) <= 100
    assert all(map(_option_fits, options))
    return options


def shown(message):
    """The words of a message's blocks, as one string."""
    holders = [each for block in message["blocks"] for each in block.get("elements", [block])]
    texts = [holder.get("text") or holder.get("placeholder") or "" for holder in holders]
    return "\n".join(text if isinstance(text, str) else text["text"] for text in texts)


def controls(message):
    return [
        {**element, "block_id": block.get("block_id", "unnamed")}
        for block in message["blocks"]
        if block["type"] == "actions"
        for element in block["elements"]
    ]


def control(message, label):
    """The first with this label."""
    return next(each for each in controls(message) if label_of(each) == label)


def label_of(element):
    return (element.get("text") or element["placeholder"])["text"]


def _blocks_fit(blocks, most):
    ids = [block["block_id"] for block in blocks if "block_id" in block]
    are_distinct = len(set(ids)) == len(ids) and all(0 < len(each) <= 255 for each in ids)
    return are_distinct and len(blocks) <= most and all(map(_block_fits, blocks))


def _block_fits(block):
    elements = block.get("elements", [])
    match block["type"]:
        case "divider":
            return True
        case "header":
            return _plain_fits(block["text"], 150)
        case "section":
            return 0 < len(block["text"]["text"]) <= 3000
        case "context":
            return 0 < len(elements) <= 10 and all(0 < len(e["text"]) <= 3000 for e in elements)
        case "actions":
            distinct = len({element["action_id"] for element in elements}) == len(elements)
            return distinct and 0 < len(elements) <= 25 and all(map(_control_fits, elements))
    return False


def _control_fits(element):
    if len(element["action_id"]) > 255 or element.get("style") not in (None, "primary", "danger"):
        return False
    if element["type"] == "external_select":
        return _plain_fits(element["placeholder"], 150)
    if element["type"] == "button":
        return _plain_fits(element["text"], 75) and 0 < len(element["value"]) <= 2000
    options = element["options"]
    return (
        _plain_fits(element["placeholder"], 150)
        and 0 < len(options) <= 100
        and all(map(_option_fits, options))
    )


def _option_fits(option):
    return _plain_fits(option["text"], 75) and 0 < len(option["value"]) <= 150


def _plain_fits(text, most):
    return text["type"] == "plain_text" and 0 < len(text["text"]) <= most
