"""The entry point of the `apstudio` command."""

import atexit
import gc

from apstudio import cli


def main() -> None:
    # numba and Qt create several hundred thousand long-lived objects. Scanning them for garbage at start and
    # at exit would take a third of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    cli.main()


if __name__ == "__main__":
    main()
