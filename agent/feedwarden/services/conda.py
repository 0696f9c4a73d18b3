"""Install one conda-forge package, in a process of its own."""

import asyncio
import os
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def _install(spec: str, prefix: Path, cache: Path) -> None:
    records = await solve(
        ["conda-forge"],
        [spec],
        gateway=Gateway(cache_dir=cache / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, cache_dir=cache / "packages", show_progress=False)


def install_and_exit(spec: str, prefix: str, cache: str) -> None:
    status = 0
    try:
        asyncio.run(_install(spec, Path(prefix), Path(cache)))
    except Exception as error:
        print(error, flush=True)
        status = 1
    # Rattler's threads can crash an interpreter that is shutting down.
    os._exit(status)
