"""Call one of this package's functions in a new Python process."""

import json
import sys
from pathlib import Path


def python_command(function: str, *args: str | int | None) -> list[str]:
    """The command that calls `module:function` with `args`, with this process's import path."""
    # In Triton's embedded interpreter, `sys.executable` is not Python.
    python = Path(sys.base_prefix, "bin", "python{}.{}".format(*sys.version_info))
    call = (
        "import json, pkgutil, sys; sys.path[:], name, args = json.loads(sys.argv[1]); "
        "pkgutil.resolve_name(name)(*args)"
    )
    return [str(python), "-P", "-c", call, json.dumps([list(map(str, sys.path)), function, args])]
