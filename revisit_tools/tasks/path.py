"""Which new page does this session reach two or more clicks on? (Chi, Tsao and Kuo)"""

from revisit_tools.tasks.task import ANY_LATER, Barred, Task

PATH = Task(
    name="path",
    question="which new page comes two or more clicks later in this session",
    steps=(2, ANY_LATER),
    barred=Barred.SESSION,
)
