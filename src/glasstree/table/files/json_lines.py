"""JSON with one record on each line."""

import json

import pandas as pd
import pyarrow as pa
import pyarrow.json

from glasstree.errors import GlasstreeError
from glasstree.table.as_typed import AsTyped
from glasstree.table.conversions import exact_frame
from glasstree.table.files.options import Options
from glasstree.table.files.spellings import matching, read_dates
from glasstree.table.layout import Layout, Spelling

JSON_LINES = (".jsonl", ".ndjson")
_ISO_TIME = r"^\d{4}-\d\d-\d\dT"


def read_json_lines(content: str, options: Options) -> pd.DataFrame:
    if not content.strip():
        raise GlasstreeError("it is empty.")
    blocks = pyarrow.json.ReadOptions(block_size=1 << 26)
    table = pyarrow.json.read_json(pa.py_buffer(content.encode()), blocks)
    dates, typed = {}, {}
    # Arrow takes times for dates only if they have no fraction of a second. pandas writes one.
    for at, name in enumerate(table.column_names):
        if pa.types.is_string(table[at].type) and name not in options.text:
            cells = table[at].combine_chunks()
            if not matching(cells, _ISO_TIME, invert=True) and (
                found := read_dates(name, cells, None, None)
            ):
                dates[name], typed[name] = found[0], cells
                table = table.set_column(at, name, found[0])
    frame = exact_frame(table)
    # Arrow rewrites what looks like a date, and rounds IDs beyond 64 bits.
    huge = frame.select_dtypes("float").abs().ge(2.0**63).any()
    if names := {*options.text, *huge.index[huge]}.intersection(frame):
        lines = filter(str.strip, content.split("\n"))
        rows = [json.loads(line, parse_int=str, parse_float=str) for line in lines]
        for name in names:
            texts = pd.Series([row.get(name) for row in rows], dtype=object)
            if name in options.text or texts.str.fullmatch(r"-?\d+").dropna().all():
                frame[name] = texts.map(str, na_action="ignore")
    frame = frame.mask(frame.isin(options.missing)) if options.missing else frame
    spelt = dict.fromkeys(table.column_names, Spelling(options.missing or ()))
    return AsTyped.attached(frame, Layout(spellings=spelt), dates, typed)
