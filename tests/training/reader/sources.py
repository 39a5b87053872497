"""The public texts that the labels point to, read from local clones at pinned commits."""

import html
import json
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_IRC_LINE = re.compile(r"[^<*=]{0,45}<[ @+]?(?P<nick>[^>]+)>\s+(?P<text>\S.*)")
_DURASPACE_LINE = re.compile(r"\[\d+:\d+\] (?:<DSpaceSlackBot\w*> )?<(?P<nick>[^>]+)> (?P<text>.+)")
_TAG = re.compile(r"<[^>]*>")
_BRIDGED = re.compile(r"(?:\[\w+\] )?<(?P<nick>[^>]+)> (?P<text>\S.*)")
_BOTBOT_LINE = re.compile(r"(?:b')?[\dT:-]{19} <?(?P<nick>[^\s*<>:]+)[>:] (?P<text>\S.*)")
_SLACK_POST = re.compile(
    r"^\*\*(?P<nick>[^*\n]+)\*\* <span[^\n]*\n\n<span[^>]*>(?P<text>.*?)</span>$", re.M | re.S
)
_HTML_BLOCK = re.compile(r"<pre>(?P<code>.*?)</pre>|<blockquote>(?P<quote>.*?)</blockquote>", re.S)
_LINK = re.compile(r"!?\[((?:[^\[\]]|\[[^\]]*\])*)\]\([^)]*\)")
_NOTE_MARKS = re.compile(r"^[\s>*-]*(?:\[[ x]\] )?|\s*\[(?:name|time|color)=[^\]]*\]")


def read_duraspace(path, content):
    lines = enumerate(content.split("\n"), start=1)
    found = ((n, _DURASPACE_LINE.match(html.unescape(_TAG.sub("", line)))) for n, line in lines)
    return {n: (said["nick"], said["text"].strip()) for n, said in found if said}


def read_irc(path, content):
    """Speaker and text by line number. A bridge's own name is dropped."""
    posts = {}
    for number, line in enumerate(content.split("\n"), start=1):
        if said := _IRC_LINE.match(line) or _BOTBOT_LINE.match(line):
            said = _BRIDGED.match(said["text"]) or said
            posts[number] = (said["nick"], said["text"].strip())
    return posts


def read_markdown_irc(path, content):
    return read_irc(path, re.sub(r"\*\*|\\", "", content))


def read_slack_transcript(path, content):
    found = enumerate(_SLACK_POST.finditer(content), start=1)
    return {n: (post["nick"], html.unescape(post["text"]).strip()) for n, post in found}


def read_zulip_topic(path, content):
    posts = enumerate(json.loads(content), start=1)
    return {n: (post["sender_full_name"], _as_typed(post["content"])) for n, post in posts}


def _as_typed(rendered):
    """Code and quotes get back the marks that they have in Slack."""

    def untagged(text):
        return re.sub(r"<[^>]+>", "", text).strip()

    def marked(block):
        if block["code"] is not None:
            return f"```\n{untagged(block['code'])}\n```"
        return re.sub(r"(?m)^", "&gt; ", untagged(block["quote"]))

    return html.unescape(untagged(re.sub(r"</?code>", "`", _HTML_BLOCK.sub(marked, rendered))))


def read_notes(path, content):
    """Each line of meeting notes, without its bullet, its signature and its links' addresses."""
    lines = enumerate(content.split("\n"), start=1)
    texts = {n: _NOTE_MARKS.sub("", _LINK.sub(r"\1", line)).strip() for n, line in lines}
    return {n: ("", text) for n, text in texts.items() if text and not text.startswith(("#", "|"))}


@dataclass(frozen=True)
class Source:
    repository: str
    commit: str
    # With none, the texts are the subjects of commits: a pointer's path is the commit's id.
    read_file: Callable | None = None

    @property
    def is_chat(self):
        return self.read_file not in (None, read_notes)

    def clone(self, clones):
        return Path(clones) / self.repository.replace("/", "+")

    def text(self, clones, path, position):
        if self.read_file is None:
            return self.subjects(clones)[path]
        return self.posts(clones, path)[position][1]

    @cache  # noqa: B019
    def posts(self, clones, path):
        return self.read_file(path, self.git(clones, "show", f"{self.commit}:{path}"))

    @cache  # noqa: B019
    def subjects(self, clones):
        log = self.git(clones, "log", "--no-merges", "--format=%H %s", self.commit)
        return {line[:12]: line[41:].strip() for line in log.split("\n") if line}

    def git(self, clones, *arguments):
        command = ["git", "-c", "core.quotepath=off", "-C", self.clone(clones), *arguments]
        output = subprocess.run(command, capture_output=True, check=True).stdout
        return output.decode("utf-8", "replace")


SOURCES = {
    "duraspace": Source(
        "duraspace/irclogs", "41b63d8f1dde8d6db25d2c0810a03571f875de05", read_duraspace
    ),
    "ubuntu": Source(
        "jkkummerfeld/irc-disentanglement", "82ed04f9627a45d0d6f2ec3c8683c88eb408a0d5", read_irc
    ),
    "bytecode-alliance": Source(
        "bytecodealliance/zulip-archive",
        "46f96761bfa21b36ade80ab72e8ff8f7d82a2222",
        read_zulip_topic,
    ),
    "monero": Source(
        "monero-project/monero-site", "db1cb28c9cb588f5df79b2020a28827a102c4e64", read_markdown_irc
    ),
    "cofacts": Source("cofacts/kb", "cd4f47dc0d84118964ea5a63050f61a0fe42c042", read_notes),
    "jenkins": Source(
        "jenkins-infra/documentation", "077d4e307b13476afb7916ff3b2716c5a4cc5711", read_notes
    ),
    "nixos-notes": Source("NixOS/infra", "facf006c17fabdf96ac00acafec625133fd5876f", read_notes),
    "nixos": Source("NixOS/infra", "facf006c17fabdf96ac00acafec625133fd5876f"),
    "openstreetmap": Source("openstreetmap/chef", "869a95e80595c2ec6d25a08dd6680484d214fda3"),
    "ocf": Source("ocf/puppet", "60f8aa325bce4ef8cc6f69a909efdf4841931cc9"),
    "archery": Source("hhyo/Archery", "94df32761586400cda23cd3b2b90a6e811dcccbe"),
    "jeecg": Source("jeecgboot/JeecgBoot", "cb4d60610d917988742bcf4b212787e028be2564"),
    "mall": Source("macrozheng/mall", "74eebe067d4f17b2d0b61691bef2748e3a7daf80"),
    "ddnet": Source("TeeworldsDB/irclogs", "595b8b48865a4497d30be65570f70f158d2f5265", read_irc),
    "fluid": Source(
        "fluid-project/fluid-irc-logs", "8adbcc614b39d714ae8533d6f734511dd46d2400", read_irc
    ),
    "coreruleset": Source(
        "coreruleset/project-chat-archive",
        "46e334485a10cb0ed6a87ea8174dd895def441e1",
        read_slack_transcript,
    ),
    "qtox": Source("qTox/qtox-irc-logs", "2c9e1784cfc3194ae0f3c1fcd8694b29cbe4a798", read_irc),
    "jquery": Source("jquery/irc.jquery.org", "e324a3cade3b296d582957d46942c861fe16e5be", read_irc),
    "rust": Source(
        "Mark-Simulacrum/zulip_archive",
        "f9d345fb24713231106970533cd72c3738673db7",
        read_zulip_topic,
    ),
    "raku": Source("Raku/IRC-logs", "3ce800be70f5441c80b8bcee23174ec97792bad9", read_irc),
}
