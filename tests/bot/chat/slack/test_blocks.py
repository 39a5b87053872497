from hypothesis import given
from hypothesis import strategies as st

from bot.chat.slack.blocks import split, to_message
from bot.services.reports.report import Button, CodeSpan, Line, Link, Menu, Report, Section
from tests.fakes.slack_blocks import controls, refusal, shown


def one_line(*parts, controls=()):
    return to_message(Report("Title", (Section("shop", (Line(parts, controls),)),), ("Note",)))


def test_a_line_with_every_kind_of_part():
    message = one_line("[1]", CodeSpan("raise"), Link("message", "https://a.example/p?t=1&c=2"))
    assert shown(message) == (
        "Title\n*shop*\n[1] `raise` <https://a.example/p?t=1&amp;c=2|message>\nNote"
    )


def test_names_stay_text_wherever_they_appear():
    name = "<!channel>`<https://a.example|x>&"
    line = Line(
        (name, CodeSpan(name), Link(name, "https://a.example/><!here"), "_a_ *b* snake_case"),
        (Button(name, "keep 1"), Menu(name, (Button(name, "move 1"),))),
    )
    message = to_message(Report(name, (Section(name, (line,)),), (name,)))
    assert "<" not in str(message)
    assert shown(message).count("`") == 2
    assert "snake_case" in shown(message)
    assert "_a" not in shown(message)
    assert str(message).count("'mrkdwn'") == str(message).count("'verbatim': True")


def test_a_command_too_long_for_a_menu_is_left_out_rather_than_cut():
    choices = (Button("a", "move 1 " + "a" * 200), Button("b", "move 1 b"))
    [menu] = controls(one_line("x", controls=(Menu("Move", choices), Menu("None", choices[:1]))))
    assert [option["value"] for option in menu["options"]] == ["move 1 b"]


texts = st.builds(
    str.__mul__, st.text("a&<*_ `库", min_size=1, max_size=3), st.sampled_from([1, 30, 2_000])
)
links = st.builds(Link, texts, texts.map("https://a.example/{}".format))
buttons = st.builds(Button, texts, st.sampled_from(["keep 1", "move 1 " + "b" * 140]))
menus = st.builds(Menu, texts, st.builds(lambda one, n: (one,) * n, buttons, st.integers(0, 120)))
lines = st.builds(
    Line,
    st.lists(texts | st.builds(CodeSpan, texts) | links, max_size=5).map(tuple),
    st.just(()) | st.tuples(buttons, buttons, menus),
)
sections = st.builds(
    Section, st.none() | texts, st.builds(lambda one, n: (one,) * n, lines, st.integers(1, 30))
)


@given(texts, st.lists(sections, max_size=2), st.lists(texts, max_size=14))
def test_every_page_fits_and_no_line_is_lost(title, sections, notes):
    pages = split(Report(title, tuple(sections), tuple(notes)))
    assert [refusal(to_message(page)) for page in pages] == [None] * len(pages)
    kept = [line for page in pages for section in page.sections for line in section.lines]
    assert kept == [line for section in sections for line in section.lines]
