"""Runs a native parser in a process of its own, since a bad file can crash it or take all memory."""

import marshal
import subprocess
import sys
import tempfile
from pathlib import Path

_PROGRAM = Path(__file__).with_name("native")
_TIMEOUT = 300  # s


def parse_in_child(parser: str, path: Path, *arguments: str) -> object:
    """Return what `parse(path, *arguments)` returns in the module `parser` of the folder `native`.

    Raises:
        ImportError: The parser needs a package that is not installed.
        subprocess.SubprocessError: It failed, crashed or took too long.
    """
    command = [sys.executable, str(_PROGRAM), parser, str(path), *arguments]
    with tempfile.TemporaryFile() as reply:
        subprocess.run(command, stdout=reply, stderr=subprocess.PIPE, timeout=_TIMEOUT, check=True)
        reply.seek(0)
        missing_package, result = marshal.load(reply)
    if missing_package is not None:
        raise ImportError(name=missing_package)
    return result
