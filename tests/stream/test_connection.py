"""A broker of its own, with SASL, TLS and ACLs, which is also restarted."""

import asyncio

import pytest
import trustme
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)
from pydantic import ValidationError

from feedwarden.errors import Outage, SetupError
from feedwarden.services.kafka import Kafka
from feedwarden.services.ports import HOST, free_port
from feedwarden.settings.kafka import KafkaSettings
from feedwarden.stream.connection import admin_client
from feedwarden.stream.diagnosis import _kafka
from tests.fixtures.stream import Stream, comments, until

PASSWORD = "correct-horse"
MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    folder, authority = (
        tmp_path_factory.mktemp("certificates"),
        trustme.CA(key_type=trustme.KeyType.RSA),
    )
    authority.cert_pem.write_to_path(folder / "ca.pem")
    for name, subject in (("broker", HOST), ("client", "client.test")):
        issued = authority.issue_cert(subject, common_name=name, key_type=trustme.KeyType.RSA)
        key = load_pem_private_key(issued.private_key_pem.bytes(), None)
        pkcs8 = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        (folder / f"{name}.pem").write_bytes(pkcs8 + issued.cert_chain_pems[0].bytes())
    login = "org.apache.kafka.common.security.{}LoginModule required {};"
    plain = login.format("plain.Plain", f'user_warden="{PASSWORD}" user_guest="{PASSWORD}"')
    ports = {"SASL": free_port(), "MUTUAL": free_port()}
    with Kafka(
        listeners={"SASL": ("SASL_SSL", ports["SASL"]), "MUTUAL": ("SSL", ports["MUTUAL"])},
        properties={
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": folder / "broker.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": folder / "ca.pem",
            "listener.name.mutual.ssl.client.auth": "required",
            "ssl.principal.mapping.rules": "RULE:^.*$/warden/",
            "sasl.enabled.mechanisms": ",".join(MECHANISMS),
            "listener.name.sasl.plain.sasl.jaas.config": plain,
            **{
                f"listener.name.sasl.{each.lower()}.sasl.jaas.config": login.format(
                    "scram.Scram", ""
                )
                for each in MECHANISMS[1:]
            },
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS;User:warden",
        },
        format_args=[f"--add-scram={m}=[name=warden,password={PASSWORD}]" for m in MECHANISMS[1:]],
    ) as kafka:
        tls = {"tls": True, "ca_file": str(folder / "ca.pem")}
        kafka.sasl = tls | {"brokers": f"{HOST}:{ports['SASL']}", "sasl": "PLAIN"}
        kafka.sasl |= {"username": "warden", "password": PASSWORD}
        kafka.mutual = tls | {"brokers": f"{HOST}:{ports['MUTUAL']}"}
        kafka.mutual |= {"cert_file": str(folder / "client.pem")}
        yield kafka


@pytest.fixture
def stream(secure, tmp_path):
    stream = Stream(secure, "", tmp_path)
    stream.set(worker={"kinds": ["comment"]})
    return stream


@pytest.mark.parametrize("login", [*MECHANISMS, "certificate"])
async def test_posts_flow_over_tls_with_each_kind_of_login(stream, secure, login, caplog):
    caplog.set_level("DEBUG", "feedwarden")
    stream.set(kafka=secure.mutual if login == "certificate" else secure.sasl | {"sasl": login})
    async with stream.worker():
        await stream.send(posts := comments(10))
        await stream.decided(posts)
    assert PASSWORD not in caplog.text + repr(stream.settings)


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({"password": "wrong-horse"}, "refused the login"),
        ({"password": "wrong-horse", "sasl": "SCRAM-SHA-512"}, "refused the login"),
        ({"ca_file": None}, "not trusted"),
        ({"tls": False, "ca_file": None}, "must match that listener"),
        ({"sasl": None, "username": None, "password": None}, "`kafka.sasl`"),
    ],
)
async def test_a_failed_connection_says_what_to_change(secure, change, advice):
    with pytest.raises((SetupError, Outage), match=advice) as raised:
        async with admin_client(KafkaSettings(**secure.sasl | change)):
            pass
    assert "horse" not in str(raised.value)


async def test_a_user_without_rights_is_told_which_are_missing(stream, secure):
    stream.set(kafka=secure.sasl | {"username": "guest"})
    errors = {f.subject: f.message async for f in _kafka(stream.settings, ()) if f.level == "error"}
    assert "Grant Read on the group" in errors["group"]
    assert "kafka-topics.sh" in errors["topics"]


@pytest.mark.parametrize("half", [{"sasl": "PLAIN"}, {"password": "x"}, {"ca_file": __file__}])
def test_half_a_secure_connection_is_refused(half):
    with pytest.raises(ValidationError):
        KafkaSettings(**half)


async def test_a_broker_crash_under_load_loses_nothing(stream, secure, engine):
    async with stream.worker(engine) as worker:
        await stream.send(posts := comments(3000, "[hold]"))
        await until(lambda: engine.holding)
        await asyncio.to_thread(secure.kill)
        engine.gate.set()
        await until(worker.waiting_for)
        await asyncio.to_thread(secure.start)
        await until(lambda: not worker.waiting_for())
        await stream.decided(posts)
        await stream.all_committed(stream.topics.by_kind["comment"])
    assert not await stream.read(stream.topics.dead_letters)
