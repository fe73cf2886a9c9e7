"""What is the session's next visit, be it a repeat? This is the research benchmarks' test."""

from revisit_tools.tasks.task import Task

ITEM = Task(name="item", question="which item comes next in this session", steps=(1, 1))
