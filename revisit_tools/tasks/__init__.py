"""The prediction tasks: when an offer is made, what is barred, and what is a hit."""

from revisit_tools.tasks.item import ITEM
from revisit_tools.tasks.next import NEXT
from revisit_tools.tasks.page import PAGE
from revisit_tools.tasks.path import PATH
from revisit_tools.tasks.start import START

TASKS = {task.name: task for task in (START, PAGE, NEXT, ITEM, PATH)}
