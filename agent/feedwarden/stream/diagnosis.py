"""Trying everything that a worker needs, without consuming or creating anything."""

from collections.abc import AsyncIterator, Iterable
from contextlib import aclosing
from typing import Literal, NamedTuple

from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import CoordinatorNotAvailableError, GroupAuthorizationFailedError
from redis.exceptions import AuthenticationError, RedisError

from feedwarden.engines.redis import open_redis
from feedwarden.engines.triton import TritonEngine
from feedwarden.errors import Outage, SetupError
from feedwarden.events.post import Kind
from feedwarden.models.catalog import spec_of
from feedwarden.models.contract import Refusal
from feedwarden.pipelines.headline import missing_translators
from feedwarden.policy.reading import load_policy
from feedwarden.settings import Settings
from feedwarden.stream import topics
from feedwarden.stream.connection import admin_client
from feedwarden.stream.member import group_of

_MODEL_SECONDS = 30


class Finding(NamedTuple):
    level: Literal["ok", "warning", "error"]
    subject: str
    message: str


async def diagnose(settings: Settings) -> AsyncIterator[Finding]:
    """One fault does not hide the others."""
    downstream: Iterable[str] = ()
    try:
        policy = load_policy(settings.decisions.policy)
    except SetupError as error:
        yield Finding("error", "policy", str(error))
    else:
        downstream = policy.topics
        yield Finding("ok", "policy", policy.id)
    for subject, findings in (
        ("Kafka", _kafka(settings, downstream)),
        ("Redis", _redis(settings)),
        ("Triton", _triton(settings)),
    ):
        try:
            async for finding in findings:
                yield finding
        except (Outage, SetupError) as error:
            yield Finding("error", subject, str(error))
    if "image" in settings.worker.kinds:
        hosts = ", ".join(settings.fetch.hosts) or "no host: list some in `fetch.hosts` to use URLs"
        yield Finding("ok", "image URLs", f"fetched from {hosts}")


async def _kafka(settings: Settings, downstream: Iterable[str]) -> AsyncIterator[Finding]:
    async with admin_client(settings.kafka) as admin:
        brokers = (await admin.describe_cluster())["brokers"]
        named = ", ".join(f"{broker['host']}:{broker['port']}" for broker in brokers)
        yield Finding("ok", "Kafka", f"brokers {named}")
        try:
            await admin.find_coordinator(group_of(settings))
        except GroupAuthorizationFailedError:
            advice = "this user may not use it. Grant Read on the group, or set `kafka.group`"
            yield Finding("error", "group", f"{group_of(settings)}: {advice}")
        except CoordinatorNotAvailableError:
            pass  # A new cluster makes its offsets topic when it is first asked.
        try:
            async for finding in _topics(settings, admin, downstream):
                yield finding
        except SetupError as error:
            yield Finding("error", "topics", str(error))


async def _topics(
    settings: Settings, admin: AIOKafkaAdminClient, downstream: Iterable[str]
) -> AsyncIterator[Finding]:
    sizes = topics.Topics(settings).required(downstream)
    missing = await topics.missing_topics(admin, settings.topics, sizes)
    absent = [topic.name for topic in missing]
    if present := {name: size for name, size in sizes.items() if name not in absent}:
        yield Finding("ok", "topics", ", ".join(present))
        for warning in await topics.size_warnings(admin, present):
            yield Finding("warning", "topics", warning)
    if missing:
        await topics.create_topics(admin, settings, missing, dry_run=True)
        yield Finding("ok", "topics", f"the worker will create {', '.join(absent)}")


async def _redis(settings: Settings) -> AsyncIterator[Finding]:
    without = "Without it nothing is cached, and each worker groups alerts by itself"
    if not settings.redis.url.get_secret_value():
        yield Finding("ok", "Redis", f"turned off. {without}")
        return
    async with aclosing(open_redis(settings.redis)) as redis:
        server = redis.connection_pool.connection_kwargs
        where = server.get("path") or f"{server.get('host')}:{server.get('port', 6379)}"
        try:
            await redis.set("feedwarden:check", 1, ex=1)
        except AuthenticationError:
            yield Finding("error", "Redis", f"{where} refused the login. Set `redis.password`")
        except (RedisError, OSError) as error:
            advice = "Start it (locally: `feedwarden up`), or set `redis.url` and `redis.ca_file`"
            yield Finding("error", "Redis", f"{where}: {error} {advice}. {without}")
        else:
            yield Finding("ok", "Redis", where)


async def _triton(settings: Settings) -> AsyncIterator[Finding]:
    patience = min(settings.triton.timeout, _MODEL_SECONDS)
    engine = TritonEngine(settings.triton.model_copy(update={"timeout": patience}))
    try:
        for name in _models(settings):
            spec, subject = spec_of(name), f"model {name}"
            try:
                answer = await engine.run(spec, [spec.probe])
            except Outage as outage:
                if "NOT_FOUND" not in str(outage) and "model" not in str(outage).partition("]")[2]:
                    raise Outage(
                        f"{settings.triton.url} does not answer ({outage}). Start it (locally: "
                        "`feedwarden up`), or set `triton.url` to its gRPC port, and `triton.tls`"
                    ) from None
                advice = "Serve Feedwarden's model_repo, and see Triton's log for why it failed"
                yield Finding("error", subject, f"{outage}. {advice}")
                continue
            if isinstance(result := answer.results[0], Refusal):
                yield Finding("error", subject, f"refuses a valid input: {result.detail}")
                continue
            yield Finding("ok", subject, answer.version)
            if name == "translator":
                for direction, fault in (await missing_translators(engine, settings)).items():
                    effect = "such headlines are judged without knowledge"
                    yield Finding("warning", subject, f"{direction}: {effect}. {fault}")
    finally:
        await engine.close()


def _models(settings: Settings) -> Iterable[str]:
    knowledge = () if settings.headlines.knowledge == "off" else ("translator", "comet")
    needs: dict[Kind, tuple[str, ...]] = {
        "comment": ("comment",),
        "headline": ("comment", "headline", *knowledge),
        "image": ("comment", "image"),
    }
    kinds = settings.worker.kinds
    return dict.fromkeys(name for kind in needs if kind in kinds for name in needs[kind])
