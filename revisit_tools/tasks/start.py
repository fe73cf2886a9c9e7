"""Which earlier activity does the user take up next? (SmartFavourites, Table 2)"""

from revisit_tools.tasks.task import Task

START = Task(
    name="start",
    question="which earlier trail start comes next",
    steps=(0, 0),
    revisits_only=True,
    before_start=True,
)
