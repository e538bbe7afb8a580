import json
import pickle

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import DATA

import glasstree

CLEAN = pd.read_csv(DATA / "penguins.csv")
TEXT = (DATA / "penguins.csv").read_text()


@pytest.fixture
def read(tmp_path):
    def read_(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return glasstree.read_table(path, **options)

    return read_


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        CLEAN.to_csv(index=False, sep=";", decimal=","),
        "sep=;\n" + CLEAN.to_csv(index=False, sep=";"),
        CLEAN.to_csv(index=False, sep="\t", na_rep="NA"),
        CLEAN.to_csv(index=False, na_rep="?"),
        CLEAN.to_csv(index=False, na_rep=" ", quoting=1),
        "Penguins, measured,,,,,,\n,,,,,,,\n" + TEXT + ",,,,,,,\n",
        "Penguins\n\n" + TEXT.replace("\n", "\n\n", 9) + "   \n",
        TEXT.replace(",", " , ").replace("\n", ",\n"),
        TEXT.replace(",3750,", ',"3,750",'),
        TEXT + "Total,,15021.3,5865.7,68713,1437000,,\n",
        CLEAN.to_csv(index=False, sep=";", decimal=",") + "Sum;;15.021,3;;;;;\n",
        TEXT.replace("3750", "３７５０").replace("39.1", "３９．１"),
    ],
    ids=range(14),
)
def test_a_file_as_people_save_it_gives_the_clean_table(read, text):
    pd.testing.assert_frame_equal(read(text), CLEAN, check_dtype=False)


def test_other_formats_give_the_clean_table(tmp_path):
    CLEAN.to_parquet(tmp_path / "a.parquet")
    CLEAN.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    CLEAN.to_excel(tmp_path / "a.xlsx", index=False, startrow=2, startcol=1)
    for path in tmp_path.iterdir():
        table = glasstree.read_table(path)
        pd.testing.assert_frame_equal(table.mask(table.isna()), CLEAN, check_dtype=False)


def test_a_workbook_of_several_tables_needs_its_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        CLEAN[:9].to_excel(book, sheet_name="old", index=False)
        CLEAN.to_excel(book, sheet_name="new", index=False)
    assert len(glasstree.read_table(tmp_path / "a.xlsx", sheet="new")) == len(CLEAN)
    with pytest.raises(glasstree.GlasstreeError, match=r"'old', 'new'.*--sheet"):
        glasstree.read_table(tmp_path / "a.xlsx")


def test_codes_are_kept_as_typed(read):
    table = read("country,post,n,ok,id\nNA,01234,NA,yes,1\nDE,98765,2,no,2\n", text=["id"])
    assert table.iloc[0].drop("n").tolist() == ["NA", "01234", "yes", "1"]
    assert table["n"].isna().tolist() == [True, False]
    assert read("a,b\n-9,x\n1,-9\n", missing=["-9"]).isna().sum().tolist() == [1, 1]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$1,200.50", "(3)", "−4", "1,20,000"], [1200.5, -3, -4, 120_000]),
        (["12.5%", "0"], [0.125, 0]),
        (["1.234,5", "2 000"], [1234.5, 2000]),
        (["TRUE", "false"], [True, False]),
        (["13/02/2024", "01/03/2024"], pd.to_datetime(["2024-02-13", "2024-03-01"])),
        (["2.13.2024", "3.1.2024"], pd.to_datetime(["2024-02-13", "2024-03-01"])),
        (
            ["1 Mar 2024", "2024-03-02 10:00"],
            pd.to_datetime(["2024-03-01 0:00", "2024-03-02 10:00"]),
        ),
        (["2024-03-01T10:00+01:00"], pd.to_datetime(["2024-03-01 09:00Z"])),
    ],
)
def test_values_in_other_spellings(read, cells, expected):
    assert read("a\tb\n" + "".join(f"{cell}\tx\n" for cell in cells))["a"].tolist() == list(
        expected
    )


@pytest.mark.parametrize(
    ("content", "cause", "mend"),
    [
        ("a;b\n1,234;x\n", "--decimal", {"decimal": ","}),
        ("a,b\n01/02/2024,x\n", "--day-first", {"day_first": True}),
        ("a,b\nJosé,1\n".encode("cp1252"), "--encoding", {"encoding": "cp1252"}),
        (TEXT.replace("3750", "heavy", 1), "row 1 has 'heavy'", {"missing": ["heavy"]}),
        (TEXT.replace("3800", "3,800", 1), "line 3 has 9 cells", None),
        ("a,a\n1,2\n", "duplicate column names: 'a'", None),
        ("", "empty", None),
        ('age,note\n1,ok\n2,"big\n3,x\n4,y\n5,z', "quote is not closed", None),
        ("39,Alice,77516\n50,Bo,83311\n", "--no-header", {"header": False}),
        ('picks,ratio\n"1,2",1.250\n', "--decimal", {"text": ["picks"]}),
        ("a,b\n$100,x\n€100,y\n¥100,z\n", r"mixes units.*'\$100', '€100'", {"text": "a"}),
        ("a,b\n50%,x\n50,y\n", "mixes units", {"text": "a"}),
        ("born,b\n25/12/55,x\n", "century.*--first-year", {"first_year": 1930}),
        ("born,b\n25-Dec-55,x\n", "century", {"text": "born"}),
        (TEXT.replace("\n", "\n,,mm,mm,mm,g,,\n", 1), "row of units", {"missing": ["mm", "g"]}),
        ("Made by,Ann,\nn,a,b\n" + "1,x,y\n" * 4, "--header", {"header": 2}),
        (TEXT.replace("3750", "٣٧٥٠", 1), "row 1 has", {"text": "body_mass_g"}),
        ("age  weight\n 30   70.5\n 41   80\n", "spaces.*--separator", {"separator": " "}),
    ],
    ids=range(18),
)
def test_what_is_unclear_is_refused_with_its_cause(read, content, cause, mend):
    with pytest.raises(glasstree.GlasstreeError, match=cause):
        read(content)
    assert mend is None or len(read(content, **mend))


@pytest.mark.parametrize(
    ("content", "last_row"),
    [
        ("Exported,2024-01-05,\nage,city,y\n30,a,1\n", {"age": 30, "city": "a", "y": 1}),
        ("Height, cm;Weight, kg\n1,5;2,5\n", {"Height, cm": 1.5, "Weight, kg": 2.5}),
        ("brand,n\nShell,1\nBP,2\nEsso,3\nTotal,4\n", {"brand": "Total", "n": 4}),
        ('n, town\n1, "Paris"\n', {"n": 1, "town": "Paris"}),
        ("name,city,\nAnn,Rome,x\n", {"name": "Ann", "city": "Rome", "Unnamed: 2": "x"}),
        ("name,2010,2020\nAnn,1,2010\nBo,3,4\n", {"name": "Bo", "2010": 3, "2020": 4}),
        ("0,1\n0.5,2.5\n", {"0": 0.5, "1": 2.5}),
        (",n\n0,5\n", {"Unnamed: 0": 0, "n": 5}),
        ("id,0\n12345678901234567891,7\n", {"id": "12345678901234567891", "0": 7}),
    ],
)
def test_look_alikes_are_read_as_meant(read, content, last_row):
    assert read(content).to_dict("records")[-1] == last_row


def test_a_workbooks_numbers_are_not_read_again_by_its_text(tmp_path):
    pd.DataFrame({"a": [1.234, 2.125], "b": ["1,5", "2,5"]}).to_excel(
        tmp_path / "a.xlsx", index=False
    )
    assert glasstree.read_table(tmp_path / "a.xlsx").to_numpy().tolist() == [
        [1.234, 1.5],
        [2.125, 2.5],
    ]


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.jsonl", "a.csv.gz", "a.json"])
def test_a_damaged_file_is_named(read, name):
    with pytest.raises(glasstree.GlasstreeError, match=name):
        read("junk", name)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(3 * 10**9)
    with pytest.raises(glasstree.GlasstreeError, match="limit is 2,000 MB"):
        glasstree.read_table(tmp_path / "huge.csv")


@pytest.mark.parametrize(
    "cells",
    [
        ["3.11.10", "3.13.10"],
        ["2020.1.3", "2021.2.1"],
        ["10-11-12", "20-00-00"],
        ["10.10.100", "10.20.200"],
        [f"{row}A" for row in range(1, 15)],
        [f"{size} mm" for size in range(1, 15)],
        ["x²", "x2", "Ａ", "A"],
        ["1"] * 3000 + ["12345678901234567891"],
    ],
    ids=lambda cells: cells[-1],
)
def test_what_only_looks_like_numbers_or_dates_is_kept_as_typed(read, cells):
    assert read("a,b\n" + "".join(f"{cell},1\n" for cell in cells))["a"].tolist() == cells


def test_a_first_row_of_dashes_is_a_row_of_gaps(read):
    table = read("a,b\n-,-\n1,2\n3,4\n5,6\n7,8\n")
    assert table.isna().all(axis=1).tolist() == [True] + [False] * 4


def test_long_ids_stay_distinct_beside_a_gap(read, tmp_path):
    ids = [*range(10**17, 10**17 + 30), None]
    pq.write_table(pa.table({"id": ids}), tmp_path / "ids.parquet")
    for table in (
        read("id,b\n" + "".join(f"{each or ''},x\n" for each in ids)),
        read("".join(json.dumps({"id": each}) + "\n" for each in ids), "ids.jsonl"),
        glasstree.read_table(tmp_path / "ids.parquet"),
    ):
        assert table["id"].dropna().tolist() == ids[:-1]
    longer = read("".join(f'{{"id": {10**20 + at}}}\n' for at in range(30)), "ids.jsonl")
    assert longer["id"].nunique() == 30


def test_two_digit_years_fall_in_the_hundred_years_from_the_first(read):
    table = read("a,b\n25/12/55,1 Mar 29 10:30\n01/02/30,1 Mar 1901\n", first_year=1930)
    assert table["a"].tolist() == list(pd.to_datetime(["1955-12-25", "1930-02-01"]))
    assert table["b"].tolist() == list(pd.to_datetime(["2029-03-01 10:30", "1901-03-01 00:00"]))


@pytest.mark.parametrize("name", ["adult", "car", "penguins"])
def test_a_file_with_no_header_is_named_whichever_row_is_first(read, name):
    clean = glasstree.read_table(DATA / f"{name}.csv")
    lines = (DATA / f"{name}.csv").read_text().splitlines(keepends=True)[1:]
    for first in range(0, 300, 7):
        with pytest.raises(glasstree.GlasstreeError, match="--no-header"):
            read("".join(lines[first : first + 500]))
    numbered = clean.set_axis([f"x{at}" for at in range(clean.shape[1])], axis=1)
    pd.testing.assert_frame_equal(read("".join(lines), header=False), numbered)


def test_a_header_is_named_by_its_line(read, tmp_path):
    expected = [{"10": 1, "25": 2}]
    assert read("a,b\n\n10,25\n1,2\n", header=3).to_dict("records") == expected
    rows = pd.DataFrame([["a", "b"], [10, 25], [1, 2]])
    rows.to_excel(tmp_path / "a.xlsx", header=False, index=False, startrow=1)
    assert glasstree.read_table(tmp_path / "a.xlsx", header=3).to_dict("records") == expected
    assert len(glasstree.read_table(tmp_path / "a.xlsx", header=False)) == 3
    for header in (0, -1, 9):
        with pytest.raises(glasstree.GlasstreeError):
            read("a,b\n1,2\n", header=header)


def test_runs_of_spaces_separate_cells_on_request(read):
    table = read(' 18.0   8\t"a  b" \r\n 15.0   4\tc\r\n', separator=" ", header=False)
    assert table.to_numpy().tolist() == [[18, 8, "a  b"], [15, 4, "c"]]


def test_text_named_like_a_workbook_says_what_to_do(read):
    with pytest.raises(glasstree.GlasstreeError, match=r"rename it to end in \.csv"):
        read(CLEAN.to_csv(sep="\t"), "export.xls")


def test_a_folder_that_keeps_deleted_rows_is_refused(tmp_path):
    CLEAN.to_parquet(tmp_path, partition_cols=["island"])
    assert len(glasstree.read_table(tmp_path)) == len(CLEAN)
    (tmp_path / "_delta_log").mkdir()
    for folder in (tmp_path, tmp_path / "island=Dream"):
        with pytest.raises(glasstree.GlasstreeError, match="Delta Lake"):
            glasstree.read_table(folder)
        with pytest.raises(glasstree.GlasstreeError, match="Delta Lake"):
            glasstree.explain("sex", folder)


@pytest.mark.parametrize("zone", [None, "UTC"])
def test_times_that_pandas_wrote_to_json_lines_are_times(read, zone):
    times = pd.to_datetime(["2024-01-05 10:00:00.25", None]).tz_localize(zone)
    lines = pd.DataFrame({"at": times}).to_json(orient="records", lines=True, date_format="iso")
    assert read(lines, "a.jsonl")["at"].tolist() == times.tolist()


def test_text_in_json_lines_is_as_typed(read):
    lines = '{"day": "2024-01-05", "v": 1.10}\n{"day": "2024-01-06T10:00:00Z", "v": null}\n'
    table = read(lines, "a.jsonl", text=["day", "v"])
    assert table["day"].tolist() == ["2024-01-05", "2024-01-06T10:00:00Z"]
    assert table["v"].dropna().tolist() == ["1.10"]


def test_text_is_not_trimmed_where_that_would_merge_values(read):
    table = read("a,b\n x, 01\nx, 02\n", text=["a", "b"])
    assert table.to_numpy().tolist() == [[" x", "01"], ["x", "02"]]


def test_formulas_without_values_are_refused_on_their_own_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="openpyxl") as book:
        CLEAN.to_excel(book, sheet_name="plain", index=False)
        CLEAN.assign(twice="=C2*2").to_excel(book, sheet_name="sums", index=False)
    assert len(glasstree.read_table(tmp_path / "a.xlsx", sheet="plain")) == len(CLEAN)
    with pytest.raises(glasstree.GlasstreeError, match=r"formulas.*save it again"):
        glasstree.read_table(tmp_path / "a.xlsx", sheet="sums")


def test_cells_as_typed_go_into_no_file(read, tmp_path):
    table = read("name,n\n Ann Secret,1\n")[["n"]]
    table.to_parquet(tmp_path / "a.parquet")
    assert b"Secret" not in pickle.dumps(table) + (tmp_path / "a.parquet").read_bytes()
