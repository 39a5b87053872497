"""What only the DingTalk door has to say."""

from bot.services.reports.report import Report

_PHRASES = {
    "how_to_act": {
        "en": "To act, mention me with /anchors and a command shown after →.",
        "zh": "如需操作，请 @我 并输入 /anchors 和 → 后面的命令。",
    },
    "outsider": {
        "en": "I answer only members of this organisation. If you are one, "
        "an administrator has yet to publish the robot.",
        "zh": "我只回应本组织的成员。如果你是本组织成员，请让管理员先发布机器人。",
    },
    "unwatched": {
        "en": "I do not watch this group, and stored nothing. "
        "To change that, add its id to dingtalk.groups: {group}",
        "zh": "我没有关注本群，未保存任何内容。如需关注，请把群 ID 加入 dingtalk.groups：{group}",
    },
    "direct": {
        "en": "I capture nothing in direct chats. Mention me in the group instead.",
        "zh": "单聊中我不记录任何内容，请在群里 @我。",
    },
    "not_stored": {
        "en": "I could not store that. Please send it again in a minute.",
        "zh": "保存失败，请稍后再发一次。",
    },
    "failed": {
        "en": "That command failed. Please try again in a minute.",
        "zh": "命令执行失败，请稍后再试。",
    },
    "paused": {
        "en": "Capture was paused in this group at that time, so I stored nothing.",
        "zh": "当时本群已暂停记录，未保存任何内容。",
    },
    "too_old": {
        "en": "That message is over 24 hours old. If the decision stands, say it again.",
        "zh": "这条消息已超过 24 小时。如果决定仍然有效，请重新说一遍。",
    },
    "too_long": {
        "en": "That message is too long to read. Send the decision alone.",
        "zh": "消息太长，未作处理。请单独发送决定。",
    },
    "unreadable": {
        "en": "I could not read that: DingTalk did not pass on the quoted words. "
        "Mention me with the decision itself.",
        "zh": "我读不到被引用的消息：钉钉没有传来可读的内容。请 @我 并直接写出决定。",
    },
    "no_text": {
        "en": "I got no text to read. Mention me with the decision, or with /anchors help.",
        "zh": "没有收到可读的文字。请 @我 并写出决定，或输入“帮助”。",
    },
}


def phrase(name: str, language: str) -> str:
    return _PHRASES[name][language]


def notice(name: str, language: str, **values: str) -> Report:
    return Report(phrase(name, language).format(**values))
