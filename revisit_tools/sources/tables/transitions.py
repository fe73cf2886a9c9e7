"""Chromium's names for how a visit came about, which its exports use too."""

# By the low byte of its `transition`: the name, and ours if it is a visit.
CORE_TYPES = (
    ("link", "link"),
    ("typed", "typed"),
    ("auto_bookmark", "bookmark"),
    ("auto_subframe", None),
    ("manual_subframe", None),
    ("generated", "search"),
    ("auto_toplevel", "external"),
    ("form_submit", "form"),
    ("reload", "reload"),
    ("keyword", "search"),
    ("keyword_generated", None),
)
