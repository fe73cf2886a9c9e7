"""The failures that a user can mend. Their messages say how."""


class RevisitError(Exception):
    """A failure that is reported as one message, with no traceback."""

    exit_code = 1


class DataError(RevisitError):
    """The input is wrong, or lacks what the stage needs."""


class UsageError(RevisitError):
    """The options are wrong, whatever the input."""

    exit_code = 2
