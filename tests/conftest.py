import os
import sys
import time
from pathlib import Path

from hypothesis import settings

# The commands under test are the ones installed beside this interpreter.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
# An odd zone shows up any result that depends on the machine's.
os.environ["TZ"] = "NPT-5:45"
time.tzset()

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
