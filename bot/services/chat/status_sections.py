"""How a page of status reads, whether it came from the store or from a daemon's API."""

from bot.services.chat.status_query import StatusQuery
from bot.services.reports.intent_lines import IntentLines
from bot.services.reports.report import Button, CodeSpan, Line, Report, Section
from bot.services.reports.wording import Wording
from intents.store.placed_json import StatusPage


def page_sections(page: StatusPage, query: StatusQuery, say: Wording) -> list[Section]:
    lines = IntentLines(say, with_move=True)
    sections = lines.by_branch(page.decisions, lines.status_line)
    sections = sections or [Section(None, (Line((say("nothing_in_force"),)),))]
    if page.pages > 1:
        sections.append(Section(None, (_page_line(page, query, say),)))
    return sections


def remote_report(page: StatusPage, query: StatusQuery, say: Wording) -> Report:
    hints = (say("empty_branch"),) if query.branch and not page.total else ()
    sections = tuple(page_sections(page, query, say))
    return Report(say("status_title"), sections, (*hints, say("status_from_api")))


def _page_line(page: StatusPage, query: StatusQuery, say: Wording) -> Line:
    where = say("page", page=page.page, pages=page.pages, total=page.total)
    if page.page == page.pages:
        return Line((where,))
    following = query.command(page.page + 1)
    return Line(
        (where, say("page_hint"), CodeSpan(f"/anchors {following}")),
        (Button(say("next_page"), following),),
    )
