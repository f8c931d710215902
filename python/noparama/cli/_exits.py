"""How a command ends. The codes 1, 7 and 106 are the original program's."""

import sys

USAGE, NO_DATA, ALREADY_DONE, INTERRUPTED = 1, 7, 106, 130


class Exit(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def say(message: str) -> None:
    print(f"noparama: {message}", file=sys.stderr)
