"""A NumPy client for snn-serve, with the operations of Digital Twin Brain's own client."""

from .bold import Bold
from .client import BlockWrapper
from .connection import ServerError

__all__ = ["BlockWrapper", "Bold", "ServerError"]
