import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QToolButton

from apstudio import i18n, theme
from apstudio.examples import examples
from apstudio.style import create_qt_palette, icon


@pytest.fixture(autouse=True)
def light_again():
    yield
    QApplication.styleHints().setColorScheme(Qt.ColorScheme.Unknown)
    theme.set_current(theme.LIGHT)
    QApplication.setPalette(create_qt_palette())


def choose(user, menu, caption):
    next(action for action in user.submenu(menu) if action.text() == caption).trigger()
    assert [action.text() for action in user.submenu(menu) if action.isChecked()] == [caption]


def colours_in(pixmap):
    image = pixmap.toImage().convertToFormat(QImage.Format.Format_ARGB32)
    found, counts = np.unique(np.frombuffer(image.constBits(), np.uint32), return_counts=True)
    return {QColor(int(each)).name() for each in found[(counts > 8) & (found >= 0xFF000000)]}


def has_light_patch(pixmap):
    image = pixmap.toImage().convertToFormat(QImage.Format.Format_Grayscale8)
    light = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1)[:, : image.width()] > 200
    return np.lib.stride_tricks.sliding_window_view(light, (3, 50)).all(axis=(2, 3)).any()


def test_the_theme_follows_the_system_until_one_is_chosen(user):
    system_turns = QApplication.styleHints().colorSchemeChanged.emit
    system_turns(Qt.ColorScheme.Dark)
    assert theme.current() is theme.DARK
    choose(user, "view.theme", "Light")
    system_turns(Qt.ColorScheme.Dark)
    assert theme.current() is theme.LIGHT
    assert user.settings.value("theme") == "light"


def test_a_window_starts_in_the_chosen_theme(user, start_again):
    user.settings.setValue("theme", "dark")
    inks = {
        label.palette().color(label.foregroundRole()).name() for label in start_again().findChildren(QLabel)
    }
    assert theme.DARK.faint_text in inks
    assert not inks & set(theme.LIGHT.colours)


def test_the_up_arrow_of_a_file_dialog_is_light_in_the_dark_theme(user, monkeypatch):
    seen = set()

    def look(dialog):
        seen.update(colours_in(dialog.findChild(QToolButton, "toParentButton").icon().pixmap(64)))

    choose(user, "view.theme", "Dark")
    monkeypatch.setattr(QFileDialog, "exec", look)
    user.file_dialogs.choose_folder("Folder")
    assert seen == {theme.DARK.outline}


def test_an_icon_made_earlier_follows_the_theme(qapp):
    sign = icon("circle", theme.LIGHT.error)
    theme.set_current(theme.DARK)
    assert colours_in(sign.pixmap(32, 32)) == {theme.DARK.error}


@pytest.mark.parametrize(
    ("name", "panels"),
    [
        ("football", ["program", "field", "variables", "tests", "problems", "charts", "next_clock"]),
        ("hopfield", ["memory"]),
        ("cognitive-map", ["map", "scenarios"]),
        ("formal-neuron", ["formal"]),
    ],
)
def test_no_light_colour_outlives_a_switch_to_dark(user, name, panels):
    user.open(next(path for path in examples() if path.stem == name))
    user.full_speed()
    user.press("run.run")
    for panel in ["plots", *panels]:
        choose(user, "view.theme", "Light")
        user.window.workspaces.show_panel(panel)
        user.qtbot.wait(40)
        user.wait()
        assert theme.LIGHT.surface in colours_in(user.window.grab())
        choose(user, "view.theme", "Dark")
        QApplication.processEvents()
        user.wait()
        picture = user.window.grab()
        assert colours_in(picture) & set(theme.LIGHT.colours) == set(), panel
        # A light tint is no colour of the theme, but text on it cannot be read.
        assert not has_light_patch(user.window.canvas_area.grab()), panel


def test_a_language_is_kept_for_the_next_start_and_says_so(user, monkeypatch, tmp_path):
    monkeypatch.setattr(i18n, "choice_file", lambda: tmp_path / "new" / "language")
    user.answers.append("Ok")
    choose(user, "view.language", "Русский")
    user.qtbot.waitUntil(lambda: not user.answers)
    assert "Со следующего запуска" in user.asked[0]
    assert (i18n.saved_language(), i18n.language()) == ("ru", "en")
