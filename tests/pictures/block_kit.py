"""Draws Block Kit JSON as a page, and photographs it with Chromium. A likeness: not Slack itself.

python -m tests.pictures.block_kit message.json [more.json ...] picture.png
"""

import html
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

WIDTH = 820
STYLE = """
body { margin: 0; font: 15px/22px Lato, sans-serif; color: #1d1c1d; background: white }
main { padding: 12px 0 }
.message { display: flex; gap: 8px; padding: 8px 20px }
.message > div:last-child { flex: 1; min-width: 0 }
.private { background: #f6f6f6 }
.face { flex: 0 0 36px; height: 36px; border-radius: 8px; font: bold 20px/36px Lato, sans-serif;
        text-align: center; color: white; background: #1264a3 }
.face.person { background: #8a7a9b }
.app { font-size: 10px; padding: 1px 3px; border-radius: 2px; background: #e3e3e3; color: #616061 }
.small, .context { font-size: 13px; line-height: 18px; color: #616061 }
.context, .section { margin: 4px 0; overflow-wrap: anywhere }
.context > span { margin-right: 12px }
.home, footer { padding: 8px 24px }
h3 { font-size: 18px; margin: 6px 0 10px }
hr { border: 0; border-top: 1px solid #ddd; margin: 12px 0 }
a { color: #1264a3 }
code { font: 12px monospace; padding: 2px 3px; border: 1px solid #ddd; border-radius: 3px;
       color: #c01343; background: #f6f6f6 }
.actions { display: flex; flex-wrap: wrap; gap: 8px; margin: 8px 0 }
.actions > span { padding: 2px 10px; border: 1px solid #bbb; border-radius: 4px; font-size: 13px;
                  background: white }
.button { font-weight: bold }
.actions > .primary { color: white; background: #007a5a; border-color: #007a5a }
.menu { min-width: 150px; color: #616061 }
.menu::after { content: "▾"; float: right; margin-left: 8px }
"""
_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --hide-scrollbars"
)


def said(name, text):
    """A person's message."""
    face = f'<div class="face person">{html.escape(name[0])}</div>'
    body = f"<div><b>{html.escape(name)}</b><div>{html.escape(text)}</div></div>"
    return f'<div class="message">{face}{body}</div>'


def drawn(surface):
    """A message or a Home view, as the bot sent it."""
    blocks = "".join(map(_block, surface["blocks"]))
    if surface.get("type") == "home":
        return f'<div class="home">{blocks}</div>'
    is_private = "user" in surface or surface.get("response_type") == "ephemeral"
    note = ' <span class="small">Only visible to you</span>' * is_private
    body = f'<div><b>anchors</b> <span class="app">APP</span>{note}{blocks}</div>'
    return f'<div class="message{" private" * is_private}"><div class="face">A</div>{body}</div>'


def page(parts):
    footer = '<footer class="small">Rendered from the bot\'s Block Kit, not a screenshot.</footer>'
    measure = "<script>document.title = document.body.offsetHeight</script>"
    head = f'<!doctype html><meta charset="utf-8"><title></title><style>{STYLE}</style>'
    return f"{head}<main>{''.join(parts)}{footer}</main>{measure}"


def photograph(parts, picture, scale=2):
    """Chromium runs twice: to learn the page's height, and to take it."""
    if not (chromium := shutil.which("chromium")):
        sys.exit("chromium is not on PATH")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "page.html")
        file.write_text(page(parts), encoding="utf-8")
        command = [chromium, *_FLAGS.split(), f"--user-data-dir={folder}/profile", file.as_uri()]
        command += [f"--force-device-scale-factor={scale}"]
        command += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)

        def run(height, flag):
            sized = [*command, f"--window-size={WIDTH},{height}", flag]
            return subprocess.run(sized, check=True, capture_output=True, text=True, timeout=180)

        height = re.search(r"<title>(\d+)", run(600, "--dump-dom").stdout)[1]
        run(height, f"--screenshot={Path(picture).resolve()}")


def _block(block):
    match block["type"]:
        case "header":
            return f"<h3>{_text(block['text'])}</h3>"
        case "section":
            return f'<div class="section">{_text(block["text"])}</div>'
        case "context":
            spans = "".join(f"<span>{_text(each)}</span>" for each in block["elements"])
            return f'<div class="context">{spans}</div>'
        case "actions":
            return f'<div class="actions">{"".join(map(_control, block["elements"]))}</div>'
        case "divider":
            return "<hr>"
    raise ValueError(f"cannot draw a block of type {block['type']}")


def _control(element):
    if element["type"] == "button":
        style = "primary" * (element.get("style") == "primary")
        return f'<span class="button {style}">{_text(element["text"])}</span>'
    return f'<span class="menu">{_text(element["placeholder"])}</span>'


def _text(text):
    escaped = html.escape(text["text"], quote=False).replace("&amp;", "&")
    if text["type"] == "plain_text":
        return escaped
    linked = re.sub(r"<[^<>|]+\|([^<>]+)>|[<>]", _link, text["text"])
    spans = re.sub(r"`([^`]+)`", r"<code>\1</code>", linked)
    return re.sub(r"(?m)^\*(.+)\*$", r"<b>\1</b>", spans).replace("\n", "<br>")


def _link(found):
    return f"<a>{found[1]}</a>" if found[1] else html.escape(found[0])


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    *files, target = sys.argv[1:]
    photograph([drawn(json.loads(Path(each).read_bytes())) for each in files], target)
