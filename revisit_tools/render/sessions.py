"""Sessions as trees of trails, visits and offers."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text
from rich.tree import Tree

from revisit_tools.render.tables import link, plain
from revisit_tools.render.text import short_steps, short_url
from revisit_tools.stream.record import Record, Visit
from revisit_tools.stream.times import format_time


def sessions_tree(sessions: list[Record]) -> RenderableType:
    parts = [part for session in sessions for part in (_tree(session), "")]
    if any(visit.get("offers") for session in sessions for visit in session["visits"]):
        key = "✓ a hit, ✗ a miss, · not a case. A start offer was made before its visit."
        return Group(*parts, plain(key, "dim"))
    return Group(*parts[:-1])


def _tree(session: Record) -> Tree:
    heading = f"{session['user']}, session {session['session']}, {format_time(session['ts'])} UTC"
    tree = Tree(plain(heading, "bold"), guide_style="dim")
    trails: dict[int, Tree] = {}
    for visit in session["visits"]:
        if visit["trail"] not in trails:
            trails[visit["trail"]] = tree.add(plain(f"trail {visit['trail']}", "bold"))
        trails[visit["trail"]].add(Group(_visit(visit), *_offers(visit)))
    return tree


def _visit(visit: Visit) -> Text:
    how = f" ({visit['transition']})" if visit.get("transition") not in (None, "link") else ""
    return Text.assemble(
        plain(format_time(visit["ts"])[11:] + " ", "dim"),
        link(short_url(visit["url"]), visit["url"]),
        plain(f"{how}  {visit.get('title') or ''}".rstrip(), "dim"),
        no_wrap=True,
        overflow="ellipsis",
    )


def _offers(visit: Visit) -> Iterator[Text]:
    for task, by_model in (visit.get("offers") or {}).items():
        hits = visit.get("hits", {}).get(task, {})
        for label, urls in (by_model or {}).items():
            line = plain(f"  {'✓' if hits.get(label) else '✗' if hits else '·'} {task} {label}:")
            for place, url in enumerate(short_steps([visit["url"], *(urls or ())])[1:], 1):
                is_hit = place == hits.get(label)
                line += plain(f" [{url}]", "green") if is_hit else plain(f" {url}", "dim")
            yield line
