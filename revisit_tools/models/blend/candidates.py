"""Choosing the few dozen URLs that are worth scoring."""

from typing import Any

from revisit_tools.models.blend.cues import NONE, Cues
from revisit_tools.models.blend.hashing import Records
from revisit_tools.models.blend.memory import Arrays, own_record
from revisit_tools.models.blend.rows import find_row, key_of
from revisit_tools.models.compiling import compiled

START, PAGE, NEXT, PATH = range(4)
TASK_CODES = {"start": START, "page": PAGE, "next": NEXT, "path": PATH}

MOST_CANDIDATES = 96
# A URL that the user has not seen is offered only if this many others have: it may be private.
FEWEST_OTHERS = 3

_JUST_USED = 0.15


@compiled
def gather(
    arrays: Arrays, reads: Records, cues: Cues, task: int, draft: int, recent: int, ids: Any
) -> int:
    """Fill `ids`, note each one's place in its page record, and say how many there are."""
    count = 0
    for at in range(recent):
        count += _nominate(arrays, cues, task, ids[at], ids, count) > 0
    for url in (cues.stack1, cues.stack2, cues.stack3, cues.trail_start, cues.back1, cues.back2):
        count += _nominate(arrays, cues, task, url, ids, count) > 0
    for access in reads:
        key = key_of(access, cues)
        if key:
            row, taken = find_row(arrays.rows, key, draft * access.own), 0
            for at in range(row.first, row.first + row.size):
                entry = arrays.entries[at]
                if taken < access.nominates or entry.quick > _JUST_USED:
                    outcome = _nominate(arrays, cues, task, entry.url, ids, count)
                    count += outcome > 0
                    taken += outcome >= 0
    return count


@compiled
def _nominate(arrays: Arrays, cues: Cues, task: int, url: int, ids: Any, count: int) -> int:
    """1 if the URL was added, 0 if it was there already, and -1 if it cannot be offered."""
    if url == NONE or count == len(ids):
        return -1
    page = arrays.pages[url]
    if page.place != NONE:
        return 0
    own = own_record(arrays.own, cues.user, url)
    if task == START:
        possible = own.start > 0
    elif task == PAGE:
        possible = own.key != 0 and url != cues.url and url != cues.trail_previous
    else:
        barred = url == cues.url if task == NEXT else own.session == cues.sessions
        possible = not barred and (own.key != 0 or page.users >= FEWEST_OTHERS)
    if not possible:
        return -1
    page.place, ids[count] = count, url
    return 1
