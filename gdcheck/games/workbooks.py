"""The cells of an Excel workbook, as text."""

import io
from zipfile import ZipFile

from gdcheck import limits
from gdcheck.errors import InputError
from gdcheck.games.reading import TABLE_CELLS, TABLE_LINES, blamed_on_the_file

ZIP, OLD_EXCEL = (b"PK\3\4", b"PK\5\6"), b"\xd0\xcf\x11\xe0"


def opened_archive(data: bytes) -> ZipFile:
    """A zip file whose members are small enough to unpack."""
    with blamed_on_the_file("the archive is damaged"):
        archive = ZipFile(io.BytesIO(data))
    limits.require_at_most("files in the archive", len(archive.infolist()), limits.FILE_PARTS)
    limits.require_at_most("unpacked bytes", sum(part.file_size for part in archive.infolist()), limits.UNPACKED_BYTES)
    return archive


def is_workbook(data: bytes) -> bool:
    if data.startswith(OLD_EXCEL):
        raise InputError("this workbook is in the old .xls format, or has a password; save it as a plain .xlsx")
    if not data.startswith(ZIP):
        return False
    names = opened_archive(data).namelist()
    if "content.xml" in names:
        raise InputError("this is an OpenDocument file; save it as .xlsx or CSV")
    return "[Content_Types].xml" in names


def sheets(data: bytes) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet that is not empty. A formula gives the value that Excel last saved."""
    import openpyxl

    found, cells = {}, 0
    with blamed_on_the_file("the workbook is damaged"):
        archive = opened_archive(data)  # counting cells is a hundred times quicker than reading them
        parts = [archive.open(part).read(part.file_size) for part in archive.infolist() if "sheets/" in part.filename]
        limits.require_at_most("cells", sum(part.count(b"<c") for part in parts), TABLE_CELLS)
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # programs other than Excel often state them wrongly
            rows: list[list[str]] = []
            for row in sheet.iter_rows(values_only=True):
                limits.require_at_most("cells", cells := cells + max(len(row), 1), TABLE_CELLS)
                limits.require_at_most("rows", len(rows), TABLE_LINES)
                rows.append(["" if value is None else str(value) for value in row])
            if any(map(any, rows)):
                found[sheet.title] = rows
    if not found:
        raise InputError("the workbook is empty")
    return found
