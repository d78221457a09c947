from types import SimpleNamespace

import pytest

from apstudio.cli import main

PROJECT = """\
format = 1
neurons = 1024
assembly = 32
program = '''
{program}
'''
[nodes.CU]
kind = "coder"
[nodes.AF]
kind = "associative"
[[links]]
from = "CU"
to = "AF"
{more}
"""


@pytest.fixture
def cli(capsys):
    def cli(*words):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, words)))
        out, err = capsys.readouterr()
        return SimpleNamespace(status=ended.value.code, out=out, err=err)

    return cli


@pytest.fixture
def project(tmp_path):
    def project(program, more="", name="p.aps"):
        (tmp_path / name).write_text(PROJECT.format(program=program, more=more), encoding="utf-8")
        return tmp_path / name

    return project
