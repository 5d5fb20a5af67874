"""The `eigen-ray` command."""

import os
import signal
import sys
from collections.abc import Sequence

from pydantic import ValidationError

from eigen_ray.cli.commands import app
from eigen_ray.cli.display import complain, show_warnings, stop_progress
from eigen_ray.errors import EigenRayError, first_problem


def main(arguments: Sequence[str] | None = None) -> None:
    """Exit 0 when all is done, 1 when some documents failed, and 2 when it could not run."""
    show_warnings()
    # Unwinding saves finished records, stops Ray and deletes its logs; the default would not.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(arguments)
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return
    except ValidationError as error:
        complain(f"Bad setting. {first_problem(error)}")
    except (EigenRayError, OSError) as error:
        complain(str(error))
    except Exception as error:
        if "--verbose" in sys.argv:
            sys.excepthook(type(error), error, error.__traceback__)
        complain(f"Unexpected {type(error).__name__}: {error}. --verbose shows where it arose.")
    finally:
        stop_progress()
    sys.exit(2)
