"""How a project refers to data that it does not hold."""

import pytest
from PySide6.QtCore import QSettings

import apstudio as ap
from apstudio.panels.learn.sources import find_source, path_reference, remember_path


def test_a_project_neither_reveals_nor_reaches_other_folders(tmp_path):
    own, other = (QSettings(str(tmp_path / name), QSettings.Format.IniFormat) for name in ("a.ini", "b.ini"))
    private, folder, project = tmp_path / "private" / "faces.npz", tmp_path / "shared", ap.Project()
    (folder / "data").mkdir(parents=True)
    private.parent.mkdir()
    private.touch()
    remember_path(own, private)
    reference = path_reference(private)
    assert "private" not in reference
    assert find_source(reference, project, folder, own) == private
    for recorded in (reference, str(private), "../private/faces.npz", "..", "/", "."):
        with pytest.raises(ap.FileError, match="cannot be found"):
            find_source(recorded, project, folder, other)
    for recorded, name in ((reference, "faces.npz"), ("data/faces.npz", "data/faces.npz")):
        (folder / name).touch()
        assert find_source(recorded, project, folder, other) == folder / name
