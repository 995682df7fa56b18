"""With this folder on PYTHONPATH, Python uses the SQLite library that RGNN_TEST_SQLITE names."""

import ctypes
import os
import sys

try:
    library = ctypes.CDLL(os.environ["RGNN_TEST_SQLITE"])
    # Python's module also names functions that an old library lacks, and that rgnn never calls.
    flags = sys.getdlopenflags()
    sys.setdlopenflags(os.RTLD_LAZY)
    import sqlite3

    sys.setdlopenflags(flags)
    library.sqlite3_libversion.restype = ctypes.c_char_p
    assert sqlite3.sqlite_version == library.sqlite3_libversion().decode()
except Exception as error:  # Python would only print it, and go on with its usual SQLite
    sys.exit(f"cannot use the library in RGNN_TEST_SQLITE: {error!r}")
