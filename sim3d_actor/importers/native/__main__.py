"""Runs one parser with limited memory, and writes what came of it to standard output.

The arguments are the parser's module, the file's path, and any more that the parser takes.
The reply is a marshalled pair: the name of a package that is missing or None, and the result.
"""

import importlib
import marshal
import os
import resource
import sys

_MEMORY = 1 << 30  # bytes
_MEMORY_PER_FILE_BYTE = 200
_STDOUT = 1
_STDERR = 2


def main(parser: str, path: str, *arguments: str) -> None:
    """Parse the file and end the process."""
    file_size = os.stat(path).st_size  # noqa: PTH116 - pathlib is slow to import
    _lower_limit(resource.RLIMIT_AS, _MEMORY + _MEMORY_PER_FILE_BYTE * file_size)
    _lower_limit(resource.RLIMIT_CORE, 0)

    with os.fdopen(os.dup(_STDOUT), "wb") as output:
        os.dup2(_STDERR, _STDOUT)  # whatever a library prints stays out of the reply
        reply: tuple[str | None, object]
        try:
            reply = (None, importlib.import_module(parser).parse(path, *arguments))
        except ImportError as error:
            reply = (error.name or parser, None)
        marshal.dump(reply, output)  # type: ignore[arg-type]
    os._exit(0)  # the libraries' clean-up would only take time


def _lower_limit(kind: int, most: int) -> None:
    soft, hard = resource.getrlimit(kind)
    is_unlimited = soft < 0
    resource.setrlimit(kind, (most if is_unlimited else min(most, soft), hard))


if __name__ == "__main__":
    main(*sys.argv[1:])
