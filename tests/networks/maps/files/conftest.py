import pytest
import xlsxwriter


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"strings_to_numbers": True}) as book:
            for name, text in sheets.items():
                sheet = book.add_worksheet(name)
                for number, line in enumerate(text.splitlines()):
                    sheet.write_row(number, 0, line.split(","))
        return tmp_path / "book.xlsx"

    return write
