"""Connecting to Kafka, and saying why that fails."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing, suppress
from typing import Any

from aiokafka import AIOKafkaConsumer
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.errors import KafkaConnectionError, KafkaError
from aiokafka.protocol.metadata import MetadataRequest

from feedwarden.errors import Outage, SetupError
from feedwarden.settings.kafka import KafkaSettings

_Step = Callable[[], Awaitable[object]]
_CONNECT_MS = 5000
_CLOSE_SECONDS = 1


def client_options(settings: KafkaSettings) -> dict[str, Any]:
    """The arguments that every aiokafka client takes."""
    return {"bootstrap_servers": _brokers(settings), **_security(settings)}


def describe(error: BaseException) -> str:
    return str(error) or type(error).__name__


async def close(goodbye: Awaitable[object]) -> None:
    """A client that says goodbye to a dead broker would wait for ever."""
    with suppress(TimeoutError, KafkaError):
        await asyncio.wait_for(goodbye, _CLOSE_SECONDS)


@asynccontextmanager
async def admin_client(settings: KafkaSettings) -> AsyncIterator[AIOKafkaAdminClient]:
    """Kafka's errors become `Outage`, and a refused login or certificate becomes `SetupError`."""
    await _reach_a_broker(settings)
    admin = AIOKafkaAdminClient(**client_options(settings), request_timeout_ms=15_000)
    async with _started(settings, admin.start, admin.close):
        yield admin


@asynccontextmanager
async def plain_consumer(
    settings: KafkaSettings, **options: Any
) -> AsyncIterator[AIOKafkaConsumer]:
    """A consumer for a command. It skips aborted transactions and commits only when told to."""
    consumer = AIOKafkaConsumer(
        **client_options(settings),
        enable_auto_commit=False,
        isolation_level="read_committed",
        **options,
    )
    async with _started(settings, consumer.start, consumer.stop):
        yield consumer


@asynccontextmanager
async def _started(settings: KafkaSettings, start: _Step, stop: _Step) -> AsyncIterator[None]:
    try:
        await start()
        yield
    except KafkaError as error:
        raise Outage(f"Kafka at {settings.brokers}: {describe(error)}") from error
    finally:
        await close(stop())


async def _reach_a_broker(settings: KafkaSettings) -> None:
    """aiokafka's clients report every cause of a failed start as "unable to bootstrap"."""
    for host, port, _ in collect_hosts(_brokers(settings)):
        where = f"Kafka at {host}:{port}"
        try:
            connection = await create_conn(
                host, port, request_timeout_ms=_CONNECT_MS, **_security(settings)
            )
            with closing(connection):
                # A listener that wants a login accepts the connection, and drops it at this.
                await connection.send(MetadataRequest([]))
        except ssl.SSLCertVerificationError as error:
            raise SetupError(
                f"{where} has a certificate that is not trusted ({error.verify_message}). "
                "Set `kafka.ca_file`, and use the name that the certificate is for"
            ) from None
        except (KafkaConnectionError, ssl.SSLError, ConnectionResetError):
            fault = f"{where} closed the connection. `kafka.tls`, `kafka.cert_file` and "
            fault += "`kafka.sasl` must match that listener"
        except (OSError, TimeoutError):
            fault = f"{where} does not answer. Start it (locally: `feedwarden up`), "
            fault += "or set `kafka.brokers`"
        except (KafkaError, ValueError) as error:
            raise SetupError(
                f"{where} refused the login ({type(error).__name__}). "
                "Check `kafka.sasl`, `kafka.username` and `kafka.password`"
            ) from None
        else:
            return
    raise Outage(fault)


def _brokers(settings: KafkaSettings) -> list[str]:
    return [broker.strip() for broker in settings.brokers.split(",")]


def _security(settings: KafkaSettings) -> dict[str, Any]:
    transport = "SSL" if settings.tls else "PLAINTEXT"
    return {
        "client_id": "feedwarden",
        "security_protocol": f"SASL_{transport}" if settings.sasl else transport,
        "ssl_context": _tls(settings) if settings.tls else None,
        "sasl_mechanism": settings.sasl or "PLAIN",
        "sasl_plain_username": settings.username,
        "sasl_plain_password": settings.password.get_secret_value() if settings.password else "",
    }


def _tls(settings: KafkaSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
        if settings.cert_file:
            context.load_cert_chain(settings.cert_file, settings.key_file, password="")
    except OSError as error:
        raise SetupError(
            f"`kafka.ca_file`, `cert_file` and `key_file` must be unencrypted PEM files: {error}"
        ) from None
    return context
