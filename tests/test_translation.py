"""After a change of any text, run `python -m apstudio.locale` and translate what it lists."""

import gettext
import os
import re
import subprocess
import sys
from pathlib import Path
from string import Formatter

import pytest

from apstudio import i18n
from apstudio.locale import catalogue

DOCS = Path(__file__).parents[1] / "docs"
RUSSIAN = catalogue.read()
VARIABLES = ("APSTUDIO_LANGUAGE", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")

WINDOW = """
import collections, re, sys
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QDialogButtonBox
from apstudio.app.application import create_application
from apstudio.app.main_window import MainWindow
from apstudio.panels import EXTENSION

create_application()
window = MainWindow(QSettings(sys.argv[1], QSettings.Format.IniFormat), EXTENSION)
box, bar = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel), window.menuBar()
print(box.buttons()[0].text())
for menu in (bar, *(action.menu() for action in bar.actions())):
    print("|".join(action.text() for action in menu.actions()))
window.shut_down()
"""

EXAMPLE = """
import sys
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QLabel, QLineEdit
import apstudio as ap
from apstudio.app.application import create_application
from apstudio.app.frame.start_page import ExampleGallery
from apstudio.app.main_window import MainWindow
from apstudio.app.services.file_dialogs import complete_translation
from apstudio.examples import examples_folder
from apstudio.panels import EXTENSION

application = create_application()
window = MainWindow(QSettings(sys.argv[1], QSettings.Format.IniFormat), EXTENSION)
window.show()
gallery, dialog = ExampleGallery(), QFileDialog()
complete_translation(dialog)
print(*(gallery.item(row).text() + gallery.item(row).toolTip() for row in range(gallery.count())), sep="|")
print(*(label.text() for label in dialog.findChildren(QLabel)), sep="|")
for project in (ap.load(examples_folder() / "football.aps"), ap.Project(title="Table")):
    window.document.open(project)
    application.processEvents()
    box = window.docks["inspector"].findChildren(QLineEdit, "title")[-1]
    box.editingFinished.emit()
    print(box.text(), project.title, sep="|")
window.shut_down()
"""


def run_window(script, language, folder):
    return subprocess.run(
        [sys.executable, "-X", "utf8", "-c", script, folder / "settings.ini"],
        env=os.environ | {"APSTUDIO_LANGUAGE": language},
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    ).stdout.splitlines()


def fields(text):
    """Russian reads a comma in a number as the decimal point, so a translation leaves that grouping out."""
    parts = Formatter().parse(text)
    return {(name, spec.replace(",", ""), how) for _text, name, spec, how in parts if name is not None}


def test_the_catalogue_has_the_texts_of_the_source_and_no_others():
    source, known = (
        {each.id for each in catalogue.texts(one)} for one in (catalogue.extract_messages(), RUSSIAN)
    )
    assert source ^ known == set(), __doc__


def test_no_text_is_untranslated_or_fuzzy():
    assert [message.id for message in catalogue.unfinished_messages(RUSSIAN)] == []


def test_the_compiled_catalogue_is_not_stale():
    assert catalogue.COMPILED.read_bytes() == catalogue.compiled(RUSSIAN), __doc__


def test_translations_keep_the_fields_and_the_markup():
    for message in catalogue.texts(RUSSIAN):
        english = catalogue.forms(message.id)[-1]
        for russian in filter(None, catalogue.forms(message.string)):
            assert fields(russian) == fields(english), english
            assert not re.search(r"\{\w+:,", russian), english
            assert re.findall(r"</?\w+>", russian) == re.findall(r"</?\w+>", english), english
            assert russian.startswith(" ") == english.startswith(" "), english


def test_plurals_have_three_forms_which_the_count_chooses():
    assert {len(message.string) for message in RUSSIAN if message.pluralizable} == {3}
    with catalogue.COMPILED.open("rb") as file:
        ngettext = gettext.GNUTranslations(file).ngettext
    said = [ngettext("{count} error", "{count} errors", n).format(count=n) for n in (1, 2, 5, 11, 21)]
    assert said == ["1 ошибка", "2 ошибки", "5 ошибок", "11 ошибок", "21 ошибка"]


@pytest.mark.parametrize(
    ("environment", "chosen", "expected"),
    [
        ({"LANG": "ru_RU.UTF-8"}, "", "ru"),
        ({"LANG": "de_DE.UTF-8"}, "", "en"),
        ({"LANG": "ru_RU.UTF-8", "LC_ALL": "C"}, "", "en"),
        ({"LANGUAGE": "uz:ru:en"}, "", "ru"),
        ({"LANG": "ru_RU.UTF-8"}, "en", "en"),
        ({"LANG": "ru_RU.UTF-8"}, "\0damaged", "ru"),
        ({"APSTUDIO_LANGUAGE": "RU", "LANG": "C"}, "en", "ru"),
    ],
)
def test_the_variable_wins_over_the_choice_and_that_over_the_system(
    monkeypatch, tmp_path, environment, chosen, expected
):
    others = {name: value for name, value in os.environ.items() if name not in VARIABLES}
    monkeypatch.setattr(os, "environ", others | environment)
    monkeypatch.setattr(i18n, "choice_file", lambda: tmp_path / "language")
    i18n.save_language(chosen)
    assert i18n.language.__wrapped__() == expected


@pytest.mark.parametrize(
    ("language", "cancel", "file"), [("en", "Cancel", "&File"), ("ru", "Отмена", "&Файл")]
)
def test_the_window_and_qt_speak_the_language_with_unique_menu_keys(tmp_path, language, cancel, file):
    button, *menus = run_window(WINDOW, language, tmp_path)
    assert button.replace("&", "") == cancel
    assert menus[0].startswith(file)
    for menu in menus:
        keys = re.findall(r"&(\w)", menu.lower())
        assert len(set(keys)) == len(keys), menu


def test_examples_and_the_file_dialog_are_shown_in_russian_and_projects_stay_as_they_are(tmp_path):
    gallery, dialog, example, own = run_window(EXAMPLE, "ru", tmp_path)
    assert all(re.search("[а-я]", text) for text in f"{gallery}|{dialog}".split("|"))
    assert (example, own) == ("Имена и признаки|Names and features", "Table|Table")


@pytest.mark.parametrize("page", sorted((DOCS / "ru").glob("*.md")), ids=lambda page: page.name)
def test_a_russian_tutorial_quotes_the_labels_of_the_window(page):
    texts = (text for message in catalogue.texts(RUSSIAN) for text in catalogue.forms(message.string))
    labels = {text.replace("&", "").replace("{count}", "1").rstrip("…:") for text in texts}
    quoted = re.findall(r"\*\*(.+?)\*\*", page.read_text("utf-8"), re.DOTALL)
    assert {label for path in quoted for label in " ".join(path.split()).split(" ▸ ")} - labels == set()
