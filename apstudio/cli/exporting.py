"""`apstudio export`."""


def export() -> None:
    raise NotImplementedError
