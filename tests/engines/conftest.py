import sys

import pytest
import trustme

from feedwarden.services.ports import HOST
from feedwarden.services.triton import Triton
from feedwarden_training.soak.stand_ins import write_repository


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("certificates"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    trustme.CA().cert_pem.write_to_path(folder / "stranger.pem")
    issued = authority.issue_cert(HOST)
    issued.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    issued.private_key_pem.write_to_path(folder / "key.pem")
    return folder


@pytest.fixture(scope="module")
def tls_triton(tmp_path_factory, certificates):
    """Serves the stand-in comment model, over TLS."""
    if sys.platform != "linux":
        pytest.skip("Triton runs only on Linux")
    args = [
        "--grpc-use-ssl=true",
        f"--grpc-server-cert={certificates / 'cert.pem'}",
        f"--grpc-server-key={certificates / 'key.pem'}",
    ]
    repository = write_repository(tmp_path_factory.mktemp("models"))
    with Triton(repository=repository, models=["comment"], args=args) as service:
        yield service
