"""A spreadsheet's cells as text, so that they are typed by the same rules as a CSV file's."""

import re
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from glasstree.errors import GlasstreeError, Unclear, listing
from glasstree.table.columns import label_text
from glasstree.table.files.options import Options
from glasstree.table.files.sheets import Sheet, column_names, find_top, tidy

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")


def read_workbook(path: Path, options: Options) -> Sheet:
    header = options.header
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            name = _choose_sheet(book, options.sheet)
            if is_zipfile(path):
                _require_values(path, book.sheet_names.index(name))
            cells = book.get_sheet_by_name(name, load_merged_cells=False).to_python(not header)
    except CalamineError as error:
        raise GlasstreeError(
            f"it is not a workbook that can be opened ({error}). If it is separated text, rename "
            "it to end in .csv; otherwise open it in a spreadsheet program and save it as .xlsx."
        ) from error
    rows = [[label_text(c) if isinstance(c, float) else str(c) for c in row] for row in cells]
    if (top := header - 1 if header else find_top(rows[:200])) >= len(rows):
        raise Unclear(f"it has no row {header}.", "", "header")
    names, start = column_names(rows[top], header), top + (header != 0)
    typed = [pa.array([r[at] for r in rows[start:]], pa.large_string()) for at in range(len(names))]
    sheet = tidy(names, typed, header)
    # A cell that the workbook holds as a number has no decimal mark to guess.
    for at, name in enumerate(sheet.order):
        if not any(isinstance(c := r[at], str) and c.strip()[-1:].isdigit() for r in cells[start:]):
            sheet.plain.add(name)
    return sheet


def sheet_names(path: Path) -> list[str]:
    """None for a file that is no workbook."""
    with suppress(CalamineError, OSError):
        if path.suffix.lower() in WORKBOOKS:
            with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
                return book.sheet_names
    return []


def _require_values(path: Path, place: int) -> None:
    """A library that writes formulas leaves their values empty or 0, and asks for a new count."""
    with ZipFile(path) as book:
        part = f"xl/worksheets/sheet{place + 1}.xml"
        sheet = book.read(part) if part in book.namelist() else b""
        formulas = re.findall(rb"</f>(?:<v>([^<]+))?", sheet)
        stale = formulas and b'fullCalcOnLoad="1"' in book.read("xl/workbook.xml")
    if stale and set(formulas) <= {b"", b"0"}:
        raise GlasstreeError(
            "it has formulas that were never calculated. Open it in a spreadsheet program and "
            "save it again."
        )


def _choose_sheet(book: CalamineWorkbook, wanted: str | int | None) -> str:
    names = book.sheet_names
    if wanted is None:
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
        # A sheet of notes has one column.
        tables = [sheet.name for sheet in sheets if sheet.width > 1 and sheet.height > 1]
        if len(tables) > 1:
            raise Unclear(f"its sheets are {listing(tables)}.", "Choose one with --sheet.", "sheet")
        return (tables or names)[0]
    if str(wanted) in names:
        return str(wanted)
    if str(wanted).isdecimal() and int(wanted) < len(names):
        return names[int(wanted)]
    raise Unclear(f"it has no sheet {wanted!r}, only {listing(names)}.", "", "sheet")
