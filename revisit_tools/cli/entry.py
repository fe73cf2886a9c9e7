"""The installed commands. While they load, Ctrl-C ends them at once and without a traceback."""

import signal
from functools import partial

if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, signal.SIG_DFL)

from revisit_tools.cli.main import BARE_NAMES, bare
from revisit_tools.cli.main import revisit as revisit

ingest, sessionize, trails, predict, score, timeweights = (
    partial(bare, name) for name in BARE_NAMES
)
