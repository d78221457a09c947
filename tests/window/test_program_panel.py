from apstudio import theme


def test_tab_and_shift_tab_move_whole_lines(with_program):
    user = with_program("a = 1\nb = 2\n")
    user.keys("Ctrl+3")
    user.keys("Ctrl+A")
    user.keys("Tab")
    assert user.document.project.program == "    a = 1\n    b = 2\n"
    user.keys("Shift+Backtab")
    assert user.document.project.program == "a = 1\nb = 2\n"
    user.type(user.editor, "      c")
    user.keys("Shift+Backtab")
    user.keys("d")
    assert user.document.project.program == "  cd"


def test_words_and_nodes_are_marked_but_not_within_strings(with_program):
    user = with_program('def main():\n    """\n    reset(AF)\n    """\n    x = "😀"; reset(AF)\n')

    user.qtbot.waitUntil(lambda: bool(user.editor.document().findBlockByNumber(4).layout().formats()))

    def colour_at(line, position):
        ranges = user.editor.document().findBlockByNumber(line - 1).layout().formats()
        found = next(each for each in ranges if each.start <= position < each.start + each.length)
        return found.format.foreground().color().name()

    word, node, string = (colour_at(*place) for place in [(5, 14), (5, 21), (3, 4)])
    assert word == theme.current().accent
    assert len({word, node, string}) == 3
    assert colour_at(3, 11) == string


def test_problems_lead_to_their_places(with_program):
    user = with_program("def main():\n    idle()\n    reset(Nobody)\n")
    user.keys("Ctrl+8")
    listed = user.window.docks["problems"]

    def click(wanted):
        row = next(row for row, problem in enumerate(user.document.problems) if wanted(problem))
        listed.scrollToItem(listed.item(row))
        user.click(listed.viewport(), listed.visualItemRect(listed.item(row)).center())

    click(lambda problem: problem.line)
    assert user.editor.textCursor().blockNumber() == 2
    user.type(user.editor, "def main():\nidle()")
    user.qtbot.waitUntil(lambda: all(problem.line is None for problem in user.document.problems))
    click(lambda problem: problem.link)
    assert user.canvas.selected_links() == [user.document.project.links[1]]


def test_a_line_of_data_is_coloured_only_at_its_start(with_program):
    user = with_program(f"DATA = {list(range(5000))}\nTEXT = '''{'a' * 5000}'''\nx = 1\n")
    data, _text, after = (user.editor.document().findBlockByNumber(line).layout() for line in range(3))
    assert 100 < len(data.formats()) < 1000
    assert [each.format.foreground().color().name() for each in after.formats()] == [theme.current().warning]
