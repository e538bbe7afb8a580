"""A spreadsheet's cells as text, so that they are typed by the same rules as a CSV file's."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from glasstree.errors import GlasstreeError, listing
from glasstree.table.columns import label_text
from glasstree.table.files.sheets import Sheet, find_header, tidy
from glasstree.table.frames import check_width


def read_workbook(path: Path, wanted: str | int | None) -> Sheet:
    try:
        with CalamineWorkbook.from_path(path) as book:
            cells = book.get_sheet_by_name(
                _choose_sheet(book, wanted), load_merged_cells=False
            ).to_python()
    except CalamineError as error:
        raise GlasstreeError(f"it is not a workbook that can be opened ({error}).") from error
    rows = [[label_text(c) if isinstance(c, float) else str(c) for c in row] for row in cells]
    header = find_header(rows[:200])
    names, body = rows[header], rows[header + 1 :]
    check_width(len(names))
    columns = [pa.array([row[at] for row in body], pa.large_string()) for at in range(len(names))]
    # A cell that the workbook holds as a number has no decimal mark to guess.
    plain = {
        name.strip()
        for at, name in enumerate(names)
        if not any(
            isinstance(row[at], str) and str(row[at]).strip()[-1:].isdigit()
            for row in cells[header + 1 :]
        )
    }
    return replace(tidy(names, columns, separator=None), plain=frozenset(plain))


def _choose_sheet(book: CalamineWorkbook, wanted: str | int | None) -> str:
    names = book.sheet_names
    if wanted is None:
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
        # A sheet of notes has one column.
        tables = [sheet.name for sheet in sheets if sheet.width > 1 and sheet.height > 1]
        if len(tables) > 1:
            raise GlasstreeError(f"its sheets are {listing(tables)}. Choose one with --sheet.")
        return (tables or names)[0]
    if str(wanted) in names:
        return str(wanted)
    if str(wanted).isdecimal() and int(wanted) < len(names):
        return names[int(wanted)]
    raise GlasstreeError(f"it has no sheet {wanted!r}, only {listing(names)}.")
