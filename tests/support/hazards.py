"""Ways for a child process to go wrong."""

import ctypes
import resource
import time


def hazardous():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    return _handle


def _handle(hazard):
    if hazard == "segfault":
        ctypes.string_at(0)
    elif hazard == "hang":
        ctypes.PyDLL(None).sleep(60)  # In native code, holding the interpreter's lock.
    elif hazard == "hoard":
        held = b"x" * 10**9
        time.sleep(30)
        yield len(held)
    elif hazard == "raise":
        yield 1 / 0
    elif hazard == "slow":
        for part in range(4):
            time.sleep(0.5)
            yield part
    else:
        yield hazard
