import time


def wait_for(condition, patience=90):
    """The first true value of `condition`, which another process is to bring about."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value
