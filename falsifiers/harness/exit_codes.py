"""The exit codes of the commands."""

NOTHING_NEW, FINDING, NO_ANSWER = 0, 1, 2
INTERRUPTED, CLOSED_PIPE = 130, 141
