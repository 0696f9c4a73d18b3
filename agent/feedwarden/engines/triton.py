"""Run models on Triton, over gRPC."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from msgspec import msgpack
from tritonclient.grpc.aio import InferenceServerClient, InferInput
from tritonclient.utils import InferenceServerException

from feedwarden.errors import Outage
from feedwarden.models.contract import Answer, Item, ModelSpec, Result
from feedwarden.settings.serving import TritonSettings

_CHANNEL = [
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    # The default sends every call to the first address.
    ("grpc.lb_policy_name", "round_robin"),
    # The default backs off to two minutes, long after Triton is up again.
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 2000),
]


class TritonEngine:
    """Build it inside the event loop that will use it."""

    def __init__(self, settings: TritonSettings) -> None:
        self._settings = settings
        self._client = InferenceServerClient(
            settings.url,
            ssl=settings.tls,
            root_certificates=settings.ca_file,
            certificate_chain=settings.cert_file,
            private_key=settings.key_file,
            channel_args=_CHANNEL,
        )

    async def run(self, model: ModelSpec[Item, Result], items: Sequence[Item]) -> Answer[Result]:
        try:
            response = await self._client.infer(
                model.name, [_tensor(items)], client_timeout=self._settings.timeout
            )
        except InferenceServerException as error:
            # The server has already refused the items at fault, so no error is a post's.
            raise Outage(f"Triton, model {model.name}: {error}") from None
        result: type = model.result
        answer: Answer[Result] = _decoder(result).decode(response.as_numpy("answer").data)
        return answer

    async def close(self) -> None:
        await self._client.close()


def _tensor(items: Sequence[object]) -> InferInput:
    payload = np.frombuffer(msgpack.encode(items), np.uint8)[None]
    return InferInput("items", list(payload.shape), "UINT8").set_data_from_numpy(payload)


@cache
def _decoder(result: Any) -> msgpack.Decoder[Any]:
    return msgpack.Decoder(Answer[result])
