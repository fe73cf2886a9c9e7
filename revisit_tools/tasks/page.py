"""Which known page does this trail come to, other than by Back? (SmartFavourites, Table 3)"""

from revisit_tools.tasks.task import ANY_LATER, Barred, Task

PAGE = Task(
    name="page",
    question="which page seen before comes later in this trail",
    steps=(1, ANY_LATER),
    within="trail",
    barred=Barred.THIS_URL | Barred.TRAIL_PREVIOUS,
    revisits_only=True,
)
