"""Remakes the workbooks beside this file. It needs xlsxwriter, openpyxl, xlwt and odfpy."""

from datetime import date, datetime, time
from pathlib import Path

import openpyxl
import xlsxwriter
import xlwt
from odf import opendocument, table, text

HERE = Path(__file__).parent


def kept() -> None:
    """As a person keeps one: notes first, a title, a margin, formats, formulas and gaps."""
    book = xlsxwriter.Workbook(HERE / "kept.xlsx", {"date_1904": True})
    book.add_worksheet("Notes").write("A1", "Ask before changing a label.")
    sheet = book.add_worksheet("Cases")
    sheet.merge_range("B1:F1", "Cases for March")
    header = ["ID", "Input ", "Team", "Due date", "Price", "Zip", "Urgent", "Expect"]
    sheet.write_row("B3", header)
    sheet.write_row("B4", [1, '見積, "至急"\r\n二行目'])
    sheet.merge_range("D4:D5", "north")
    sheet.write("E4", date(2026, 3, 2), book.add_format({"num_format": "d/m/yy"}))
    sheet.write("F4", 19.9, book.add_format({"num_format": "0.00"}))
    sheet.write("G4", 501, book.add_format({"num_format": "00000"}))
    sheet.write_row("H4", [True, '{"n": 1}'])
    sheet.write_row("B5", [2, 404])
    moment = datetime.fromisoformat("2026-03-02T14:30")
    sheet.write("E5", moment, book.add_format({"num_format": "m/d/yy h:mm"}))
    sheet.write_formula("F5", "=0.1+0.2", None, 0.1 + 0.2)
    sheet.write_row("G5", ["00501", False, "{'n': 2}"])
    sheet.write_row("B7", ["c", "third", " "])
    sheet.write("E7", time(9, 5), book.add_format({"num_format": "h:mm"}))
    sheet.write("F7", 1200, book.add_format({"num_format": "#,##0"}))
    sheet.write_blank("C40", None, book.add_format({"bold": True}))
    old = book.add_worksheet("Old")
    old.write_column("A1", ["input", "outdated"])
    old.hide()
    book.close()


def faulty() -> None:
    """Two sheets of cases, the second with cells that have no sure value."""
    book = openpyxl.Workbook()
    first = book.create_sheet("Train")
    first.append(["input"])
    first.append(["from train"])
    second = book.create_sheet("Test")
    for row in [
        ["input", "n"],
        ["error", "#N/A"],
        ["formula", "=1+1"],
        ["long", 12345678901234567890],
        ["stray", 1, "check this"],
        ["from test", 1],
    ]:
        second.append(row)
    book.save(HERE / "faulty.xlsx")


def old_excel() -> None:
    book = xlwt.Workbook()
    sheet = book.add_sheet("Cases")
    for column, name in enumerate(["input", "day", "n"]):
        sheet.write(0, column, name)
    sheet.write(1, 0, "お茶")
    sheet.write(1, 1, date(2026, 3, 2), xlwt.easyxf(num_format_str="D/M/YY"))
    sheet.write(1, 2, 50)
    book.save(HERE / "plain.xls")


def open_document() -> None:
    def words(content: str) -> table.TableCell:
        cell = table.TableCell(valuetype="string")
        cell.addElement(text.P(text=content))
        return cell

    day = table.TableCell(valuetype="date", datevalue="2026-03-02")
    number = table.TableCell(valuetype="float", value=50)
    sheet = table.Table(name="Cases")
    for cells in [map(words, ["input", "day", "n"]), [words("お茶"), day, number]]:
        row = table.TableRow()
        for cell in cells:
            row.addElement(cell)
        sheet.addElement(row)
    book = opendocument.OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(sheet)
    book.save(str(HERE / "plain.ods"))


kept()
faulty()
old_excel()
open_document()
