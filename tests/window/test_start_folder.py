"""Where the file dialogs start."""

import os
import sys
from pathlib import Path

import pytest

from apstudio.app.services.file_dialogs import StartFolder


def test_a_bare_name_means_the_working_directory_and_then_the_last_used_folder(user, tmp_path, monkeypatch):
    work, other = tmp_path / "work", tmp_path / "other"
    for folder in (work, other):
        folder.mkdir()
        (folder / "fruit.csv").touch()
    StartFolder(user.settings).remember(other)
    monkeypatch.chdir(work)
    dialogs = user.file_dialogs
    user.answers = ["fruit.csv", other / "fruit.csv", "answers.csv", "mine.aps"]
    assert dialogs.choose_files("Open", "Tables (*.csv)") == [work / "fruit.csv"]
    dialogs.choose_files("Open", "Tables (*.csv)")
    assert dialogs.choose_export("Export", "table", {".csv": "Tables (*.csv)"}) == other / "answers.csv"
    user.commands["file.save"].trigger()
    user.wait()
    assert user.document.path == other / "mine.aps"


@pytest.mark.parametrize(
    "started_in", [os.sep, sys.prefix, Path.home()], ids=["root", "installation", "home"]
)
def test_started_from_a_shortcut_it_is_the_folder_used_earlier_or_home(
    user, tmp_path, monkeypatch, started_in
):
    monkeypatch.chdir(started_in)
    StartFolder(user.settings).remember(tmp_path / "deleted")
    assert StartFolder(user.settings).get() == Path.home()
    StartFolder(user.settings).remember(tmp_path)
    assert StartFolder(user.settings).get() == tmp_path
