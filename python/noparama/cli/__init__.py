"""The command line. docs/command-line.md describes it."""

import io
import sys
import warnings
from collections.abc import Sequence

from noparama.cli import _commands, _original
from noparama.cli._exits import INTERRUPTED, USAGE, Exit, say
from noparama.cli._options import parse

__all__ = ["main"]

_COMMANDS = {
    "run": _commands.run,
    "extend": _commands.extend,
    "show": _commands.show,
    "compare": _commands.compare,
    "original": _original.run,
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command, and returns its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            command, options = parse(sys.argv[1:] if arguments is None else list(arguments))
            _COMMANDS[command](options)
    except Exit as stop:
        say(str(stop))
        return stop.code
    except KeyboardInterrupt:
        say("interrupted")
        return INTERRUPTED
    except (ValueError, TypeError, OSError, ImportError, MemoryError, RuntimeError) as error:
        say(f"error: {str(error) or type(error).__name__}")
        return USAGE
    return 0
