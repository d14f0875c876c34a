"""Calls of the service snn.Snn, with refusals turned into exceptions."""

from __future__ import annotations

import importlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

import grpc


class ServerError(RuntimeError):
    """The server refused a call, or could not be reached."""


class Connection:
    def __init__(
        self,
        address: str,
        dialect: str,
        token: str | None,
        root_certificates: bytes | None,
    ) -> None:
        if dialect not in ("A", "B"):
            raise ValueError(f"the dialect is 'A' or 'B', not {dialect!r}")
        self.messages: Any = importlib.import_module(
            f".dialect_{dialect.lower()}_pb2", __package__
        )
        self._metadata = [("authorization", f"Bearer {token.strip()}")] if token else []
        options = [
            ("grpc.max_send_message_length", -1),
            ("grpc.max_receive_message_length", -1),
        ]
        # gRPC would send even these through $http_proxy.
        if re.fullmatch(r"(localhost|127\.[0-9.]+|\[::1\]):[0-9]+", address):
            options.append(("grpc.enable_http_proxy", 0))
        if root_certificates is None:
            self._channel = grpc.insecure_channel(address, options)
        else:
            credentials = grpc.ssl_channel_credentials(root_certificates)
            self._channel = grpc.secure_channel(address, credentials, options)

    def stream(self, method: str, requests: Iterable[Any]) -> Iterator[Any]:
        """The replies, as they come. Closing the iterator cancels the call."""
        service = self.messages.DESCRIPTOR.services_by_name["Snn"]
        if method not in service.methods_by_name:
            raise ServerError(f"this dialect has no {method}")
        reply_type = service.methods_by_name[method].output_type.name
        parse = getattr(self.messages, reply_type).FromString
        path = f"/snn.Snn/{method}"
        packed = [request.SerializeToString() for request in requests]
        if len(packed) == 1:  # The same on the wire, without a thread to feed it.
            call = self._channel.unary_stream(path)(packed[0], metadata=self._metadata)
        else:
            call = self._channel.stream_stream(path)(
                iter(packed), metadata=self._metadata
            )
        try:
            refused = False
            for reply in map(parse, call):
                refused = getattr(reply, "status", False) or not getattr(
                    reply, "success", True
                )
                if not refused:
                    yield reply
            if refused:
                cause = dict(call.trailing_metadata()).get("wireloom-error-bin", b"")
                raise ServerError(f"{method}: {cause.decode(errors='replace')}")
        except grpc.RpcError as error:
            raise ServerError(
                f"{method}: {error.code().name}: {error.details()}"
            ) from None
        finally:
            call.cancel()

    def call(self, method: str, requests: Iterable[Any]) -> list[Any]:
        return list(self.stream(method, requests))

    def close(self) -> None:
        self._channel.close()
