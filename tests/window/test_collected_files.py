from PySide6.QtWidgets import QApplication

from apstudio.networks.maps import map_of
from tests.collected_files import REFUSALS, check_maps, check_table, collected_files


def test_every_collected_file_is_imported_or_refused_for_its_reason(user, public_data, monkeypatch):
    user.dialog_watch.stop()
    for path, expected in collected_files(public_data):
        is_map, project = expected.get("kind") == "map", user.document.project
        monkeypatch.setattr(user.file_dialogs, "choose_files", lambda *_args, path=path, **_options: [path])
        user.commands["maps.import" if is_map else "file.import_table"].trigger()
        user.qtbot.waitUntil(lambda: QApplication.activeModalWidget() is not None, timeout=60_000)
        dialog = QApplication.activeModalWidget()
        user.wait()
        if path.name in REFUSALS:
            assert REFUSALS[path.name] in user.texts(dialog.objectName())
            assert not dialog.accept_button.isEnabled()
            dialog.reject()
            continue
        user.qtbot.waitUntil(dialog.accept_button.isEnabled, timeout=60_000)
        user.click(dialog.accept_button)
        user.wait()
        if is_map:
            check_maps([(each.concepts, each.named_links()) for each in map(map_of, project.nodes)], expected)
        else:
            check_table(project.table(path.stem), expected)
        user.commands["edit.undo"].trigger()
        assert not project.nodes
        assert not project.tables
