"""Settings for a process that is ours alone. The library never applies them to its caller's."""

import gc
import os


def tune_process() -> None:
    # Importing, compiling and expanding make many objects and little garbage.
    gc.set_threshold(200_000, 20, 100)
    # Nothing here multiplies matrices, and idle BLAS threads cost time and address space.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
