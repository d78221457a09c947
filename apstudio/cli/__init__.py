"""The command line. Slow imports, such as Qt, are made only inside the commands that need them."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from apstudio.cli import check, console, examples, export, learn, maps, run, sweep, tables, window
from apstudio.cli.arguments import find_project
from apstudio.errors import Error
from apstudio.i18n import _

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_COMMANDS: dict[str, tuple[Callable[..., None], str]] = {
    "open": (window.open_file, _("Open the window. “apstudio [FILE]” does the same.")),
    "examples": (examples.list_or_copy, _("List the examples, or copy them to change them.")),
    "run": (run.run, _("Run a procedure without a window.")),
    "sweep": (sweep.sweep, _("Run a procedure over a grid of settings, arguments and seeds.")),
    "learn": (learn.learn, _("Train a classifier on a table or pictures, and test it on held-out examples.")),
    "predict": (learn.predict, _("Classify a table or pictures with a trained project.")),
    "test": (check.test, _("Run the test_* procedures of projects, each on a new run.")),
    "check": (check.check, _("List the errors and warnings of projects, and run nothing.")),
    "table": (tables.show_table, _("Show how a table is read, as CSV or JSON.")),
    "screenshot": (window.screenshot, _("Save a picture of the window. It needs no display.")),
    "export": (export.export, _("Save the diagram or a run as SVG, PDF, PNG or GIF.")),
}
for _name, (_function, _help) in _COMMANDS.items():
    app.command(_name, help=_help, short_help=_help)(_function)
app.add_typer(maps.app, name="map")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        console.print_result(f"apstudio {version('apstudio')}")
        raise typer.Exit


@app.callback(help=_("Design, run and debug associative-projective neural structures."))
def _common_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help=_("Show the version."))
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> None:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or _is_file_argument(words[0]):
        words.insert(0, "open")
    console.set_up_streams()
    try:
        app(words, prog_name="apstudio")
    except Error as error:
        console.print_error(str(error))
        sys.exit(console.BAD_INPUT)
    except MemoryError:
        console.print_error(_("There is not enough memory for this. Use fewer nodes or neurons."))
        sys.exit(console.BAD_INPUT)


def _is_file_argument(word: str) -> bool:
    """Return whether the first argument looks like a file, and not like a command or a misspelt one."""
    path = find_project(Path(word))
    return (
        word not in (*_COMMANDS, "map") and not word.startswith("-") and (bool(path.suffix) or path.is_file())
    )
