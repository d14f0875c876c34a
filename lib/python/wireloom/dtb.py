"""The client of snn-serve. It needs gRPC and Protobuf, which the extra "dtb" installs."""

from wireloom_dtb import BlockWrapper, Bold, ServerError

__all__ = ["BlockWrapper", "Bold", "ServerError"]
