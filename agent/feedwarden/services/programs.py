"""Programs from PATH, or else from conda-forge, which needs no root."""

import re
import shutil
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from feedwarden.child_python import python_command
from feedwarden.errors import SetupError
from feedwarden.services.downloads import downloaded
from feedwarden.services.process import run

_INSTALL = "feedwarden.services.conda:install_and_exit"


def program(name: str, package: str) -> Path:
    """The executable `name` on PATH, or else the one in the conda-forge `package`."""
    found = shutil.which(name)
    return Path(found) if found else conda_prefix(package) / "bin" / name


def conda_prefix(package: str) -> Path:
    """The folder where `package` is installed. It may carry a version, as in `openjdk>=17`."""

    def install(prefix: Path) -> None:
        if not find_spec("rattler"):
            raise SetupError.missing_extra("models", ModuleNotFoundError(name="py-rattler"))
        with TemporaryDirectory(dir=prefix.parent) as cache:
            run(
                python_command(_INSTALL, package, str(prefix), cache),
                f"install {package} from conda-forge",
            )

    return downloaded(re.sub(r"[^\w.]+", "-", package), "conda-forge", install)
