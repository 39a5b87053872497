import unicodedata

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.chat.dingtalk.markdown import render
from bot.services.reports.report import Button, CodeSpan, Line, Link, Menu, Report, Section

PIECES = [*"\\*_`[]()<>#!&;~|-+=.: \n\r\t@a1池", "amp", "http://", "www.", "    ", "<b>", "1."]
names = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip)


def everywhere(name):
    line = Line((name, CodeSpan(name), Link(name, "https://git.example/1")), (Button("", name),))
    return render(Report(name, (Section(name, (line,)),), (name,)), "en").text


def structure(markdown):
    blocks = MarkdownIt().enable(["strikethrough", "table"]).parse(markdown)
    tokens = [token for block in blocks for token in (block, *(block.children or ()))]
    return [(token.type, token.attrs) for token in tokens if token.type != "text"]


@settings(max_examples=200)
@given(names)
@example("![x](http://a.example/p.png) <font color=red> **b**")
@example("# 1. ---")
def test_a_name_stays_text_wherever_it_stands(name):
    markdown = everywhere(name)

    assert structure(markdown) == structure(everywhere("plain"))
    assert markdown.count("://") == 1
    assert " ".join(name.split()) in unicodedata.normalize("NFKC", markdown)


def test_a_report_keeps_names_copyable_and_shows_its_controls_as_commands():
    controls = (Button("Keep", "keep 7"), Menu("Move", (Button("a", "move 7 a"), Button("b", "x"))))
    parts = (CodeSpan("increase-pool"), "#infra", Link("in git", "https://git.example/a_(b)"))
    section = Section("shop · feat/redis_pool-2.0", (Line(parts, controls), Line(("second",))))

    assert render(Report("In force", (section,), ("A note.",)), "en").text == (
        "#### ⚓ In force\n\n"
        "**shop · feat/redis_pool-2.0**\n\n"
        "- **increase-pool** #infra [in git](https://git.example/a_%28b%29) → keep 7 · move 7 a …\n"
        "- second\n\n"
        "> A note.\n\n"
        "> To act, mention me with /anchors and a command shown after →."
    )


def test_only_web_addresses_become_links():
    section = Section(None, (Line((Link("open", "dingtalk://dingtalkclient/action"),)),))

    assert render(Report("T", (section,)), "en").text.endswith("- open")
