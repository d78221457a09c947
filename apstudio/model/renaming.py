"""Renaming a node in the text of a program."""

import re


def rename_in_program(program: str, old_id: str, new_id: str) -> str:
    return re.sub(rf"\b{old_id}\b", new_id, program)
