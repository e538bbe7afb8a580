import pandas as pd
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
        TEXT.replace("\n", "\n,,mm,mm,mm,g,,\n", 1) + "Total,,15021.3,5865.7,68713,1437000,,\n",
        CLEAN.assign(body_mass_g=CLEAN["body_mass_g"].map("{} g".format, "ignore")).to_csv(
            index=False
        ),
        TEXT.replace("Adelie", "Ａdelie", 1),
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
        pd.testing.assert_frame_equal(glasstree.read_table(path), CLEAN, check_dtype=False)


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
        (["$1,200.50", "(3)", "−4", "12.5%"], [1200.5, -3, -4, 0.125]),
        (["1.234,5", "2 000"], [1234.5, 2000]),
        (["TRUE", "false"], [True, False]),
        (["13/02/2024", "01/03/2024"], pd.to_datetime(["2024-02-13", "2024-03-01"])),
        (["2/13/24", "3/1/24"], pd.to_datetime(["2024-02-13", "2024-03-01"])),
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
        ("39,Alice,77516\n50,Bo,83311\n", "Add a header", None),
        ('picks,ratio\n"1,2",1.250\n', "--decimal", {"text": ["picks"]}),
    ],
    ids=range(10),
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


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.jsonl"])
def test_a_damaged_file_is_named(read, name):
    with pytest.raises(glasstree.GlasstreeError, match=name):
        read("junk", name)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(3 * 10**9)
    with pytest.raises(glasstree.GlasstreeError, match="limit is 2,000 MB"):
        glasstree.read_table(tmp_path / "huge.csv")
