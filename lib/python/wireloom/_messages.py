"""Where the library's errors, warnings and notes arrive."""

import logging
import sys
import warnings
from pathlib import Path


class Error(Exception):
    """Any error of the library. Its text is what a tool would print."""


class _BadValue(Error, ValueError):
    """The base of InputError and UsageError."""


class DesignWarning(UserWarning):
    """Something is odd, and the result may not be what you want."""


def warning(message: str) -> None:
    # It is blamed on the user's own line, however deep in the package the call was.
    level, frame = 1, sys._getframe()
    while (
        frame.f_back and Path(frame.f_code.co_filename).parent == Path(__file__).parent
    ):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, DesignWarning, stacklevel=level)


def note(message: str) -> None:
    logging.getLogger("wireloom").info(message)
