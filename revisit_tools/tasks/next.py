"""What is the user's next click?"""

from revisit_tools.tasks.task import Barred, Task

NEXT = Task(
    name="next",
    question="which other page comes next in this session",
    steps=(1, 1),
    barred=Barred.THIS_URL,
)
