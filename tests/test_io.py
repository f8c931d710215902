import sys

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from noparama.io import EmptyFileError, read

NAN = np.nan
CLEAN = "x,y,kind\n1.5,20,a\n-2.25,30,b\n3.0,40,a\n"
TABLE = {"x": [1.5, -2.25, 3.0], "y": [20, 30, 40], "kind": ["a", "b", "a"]}


@pytest.fixture
def parse(tmp_path):
    def write_and_read(content, **options):
        file = tmp_path / "table.csv"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(file, **options)

    return write_and_read


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        *(CLEAN.replace("\n", end) for end in ["\r\n", "\r", "\n\n", "\n  \n", ",\n", " \n"]),
        *(CLEAN.replace(",", mark) for mark in [";", "\t", "|", " ", "   ", ", ", " , "]),
        *(CLEAN.replace(",", mark).replace(".", ",") for mark in ";\t "),
        *(title + CLEAN for title in ["Survey\n", "Survey,,\n,,\n", "By,me\nYear,2020\n\n"]),
        "# A comment, with, commas\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Survey of 2020, part 1\n" + CLEAN.replace(",", " "),
        "# " + CLEAN.replace(",", " "),
        CLEAN + ",,\n,,\n\n",
        "x,y,kind\n1.5,20,a,\n-2.25,30,b,\n3.0,40,a,\n",
        '"x","y","kind"\n"1,5","20","a"\n"-2,25","30","b"\n"3,0","40","a"\n',
        "     x   y kind\n   1.5  20    a\n# note\n −2.25\t30    b\n   3.0  40    a  \n",
    ],
)
def test_ways_to_save_one_table(parse, content):
    assert_frame_equal(parse(content), pd.DataFrame(TABLE), check_exact=True)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (" -1.1e+00 4.0e-02 0.0e+00\n 2.5\t3 1.0e+00\n", [[-1.1, 0.04, 0.0], [2.5, 3, 1]]),
        ("1,2\n3,4\n", [[1, 2], [3, 4]]),
        ("1.5 2 0", [[1.5, 2, 0]]),
        ("101\n212\n", [[101], [212]]),
        ("NA,NA\n1,2\n", [[NAN, NAN], [1, 2]]),
        ("5.1,setosa\n4.9,virginica\n", [[5.1, "setosa"], [4.9, "virginica"]]),
        ("y,n\nn,n\ny,y\n", [["y", "n"], ["n", "n"], ["y", "y"]]),
        ("velocity\n9.172\n19.35\n", {"velocity": [9.172, 19.35]}),
        ("Galaxies\n\nspeed in km\n9.1\n9.3\n", {"speed in km": [9.1, 9.3]}),
        ("city\nNew York\nLos Angeles\n", {"city": ["New York", "Los Angeles"]}),
        ('x\n1\n""\n3\n', {"x": [1, NAN, 3]}),
        ("x,y\n1,2\n,\nNA,?\n-,4\n", {"x": [1, NAN, NAN, NAN], "y": [2, NAN, NAN, 4]}),
        ("x\ty\n1\t2\n\t\n\t4\n5\t\n", {"x": [1, NAN, NAN, 5], "y": [2, NAN, 4, NAN]}),
        ("x,k\n,a\n1,None\n2,NA \n", {"x": [NAN, 1, 2], "k": ["a", "None", NAN]}),
        (",x\n0,1.5\n1,2.5\n", {"Unnamed: 0": [0, 1], "x": [1.5, 2.5]}),
        (",0\n0,1.5\n1,2.5\n", {"Unnamed: 0": [0, 1], "0": [1.5, 2.5]}),
        ('"x"\n"1" 1.5\n"2" 2.5\n', {"Unnamed: 0": [1, 2], "x": [1.5, 2.5]}),
        ("0,1,2\n0.5,1.5,2.5\n", {"0": [0.5], "1": [1.5], "2": [2.5]}),
        ('x,"k\nind"\n1,"a,\nb"\n2,e\u0301\n', {"x": [1, 2], "k\nind": ["a,\nb", "é"]}),
        ("x,tags\n1,a;b\n2,c;d\n", {"x": [1, 2], "tags": ["a;b", "c;d"]}),
        ("x,ok\n1,TRUE\n2,false\n", {"x": [1, 2], "ok": [True, False]}),
        ("x,day\n1,01.02.2024\n", {"x": [1], "day": ["01.02.2024"]}),
    ],
)
def test_values(parse, content, expected):
    assert_frame_equal(parse(content), pd.DataFrame(expected), check_exact=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "4,50\n", "line 5: expected 3 columns, found 2"),
        (CLEAN + "\n4,50,a,b\n", "line 6: expected 3 columns, found 4"),
        ("1 2 3\n4 5\n", "line [12]: expected . columns"),
        ("1 2\n3 4 5\n6 7 8\n", "line 1: expected 3 columns, found 2"),
        ("x,y\n1,2,3\n4,5,6\n", "line 1: expected 3 columns, found 2"),
        ("1 2\n" * 500 + "3\n", "line 501: expected 2 columns, found 1"),
        ("Title\n\n" + CLEAN + "\noops,50,a\n", "line 8: 'oops' in column 'x'"),
        (CLEAN + "4,#DIV/0!,a\n", "line 5: '#DIV/0!' in column 'y'"),
        ("x\n#DIV/0!\n1\n2\n", "line 2: '#DIV/0!' in column 'x'"),
        ("x\nabout 9\n1\n2\n", "line 2: 'about 9' in column 'x'"),
        (CLEAN + CLEAN, "line 5: 'x' in column 'x'"),
        ("x,y\nmm,kg\n1,2\n3,4\n", "line 2: 'mm'"),
        ("x,y\n1.5 mm,2\n2.5 mm,3\n", "line 2: '1.5 mm'"),
        ('x,y\n"1,234",2\n"5,678",3\n', "line 2: '1,234'.*decimal="),
        ("x;y\n1,5;1.234\n2,5;2\n3,5;3\n", "line 2: '1.234'"),
        ("x\n9,35\n9,4\n", "line 2: '9,35' may be one number or two"),
        ("oops,2\n3,4\n5,6\n", "line 1: .*header=True"),
        ("0,1\n0.5,1.5\n", "line 1: .*header=True"),
        ("x,x\n1,2\n", "line 1: 2 columns are named 'x'"),
        (CLEAN + '4,50,"a\n5,60,b\n', "line 5: a quote is not closed"),
        (CLEAN + '4,50,"a\n5,60,"b\n', "line 5: a quote is not closed"),
        ("x,y,k\n-,-,\n1,2,a\n3,4,b\n", "line 2: remove this row of dashes"),
        ("k,x\na,1\nb,2\nTotal,3\n", "line 4: remove this row of totals"),
        ("x,k\n1,é\n".encode("cp1252"), "line 2: this is not utf-8 text.*encoding="),
        ("x,k\n1,a\0\n", "line 2: there is a NUL"),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_faults_name_the_line_and_cause(parse, content, message):
    with pytest.raises(ValueError, match=f"table.csv, {message}"):
        parse(content)


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("x\n9,35\n", {"decimal": ","}, {"x": [9.35]}),
        ("x:y\n1:2\n", {"separator": ":"}, {"x": [1], "y": [2]}),
        ("k,2020\na,1\n", {"header": True}, {"k": ["a"], "2020": [1]}),
        ("0,1\n0.5,1.5\n", {"header": False}, [[0, 1], [0.5, 1.5]]),
        ("k\n01\n2\n3+\n", {"text": ["k"]}, {"k": ["01", "2", "3+"]}),
        ("x\té\n1\t2\n".encode("utf-16"), {"encoding": "utf-16"}, {"x": [1], "é": [2]}),
    ],
)
def test_options_settle_ambiguous_files(parse, content, options, expected):
    assert_frame_equal(parse(content, **options), pd.DataFrame(expected))


@pytest.mark.parametrize(
    ("content", "message", "rows"),
    [
        ("x\n1\n\n2\n", "blank lines, first line 3", 2),
        ("x,k\n1,Male\n2,male\n", "'Male' and 'male'", 2),
        ("Galaxies\nvelocity\n1\n2\n3\n", "took line 2 for the header", 3),
    ],
)
def test_doubtful_readings_warn(parse, content, message, rows):
    with pytest.warns(UserWarning, match=message):
        assert len(parse(content)) == rows


@pytest.mark.parametrize("content", ["", "\ufeff", " \n\n", "x,y\n", "x,y\n,\n", "# note\n"])
def test_empty_files(parse, content):
    with pytest.raises(EmptyFileError, match="is empty"):
        parse(content)


@pytest.mark.parametrize("name", ["absent.csv", "absent.npy", "absent.parquet"])
def test_missing_file(tmp_path, name):
    with pytest.raises(FileNotFoundError, match=name):
        read(tmp_path / name)


@pytest.mark.parametrize(("separator", "decimal"), [",.", " .", ";,"])
def test_floats_come_back_exactly(parse, separator, decimal):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2000, 3)) * 10.0 ** rng.integers(-300, 300, (2000, 3))
    content = pd.DataFrame(x).to_csv(sep=separator, decimal=decimal, header=False, index=False)
    np.testing.assert_array_equal(parse(content), x)


@pytest.mark.parametrize("array", [np.arange(3.0), np.arange(6, dtype=">i4").reshape(3, 2)])
def test_npy(tmp_path, array):
    np.save(tmp_path / "x.npy", array)
    np.testing.assert_array_equal(read(tmp_path / "x.npy"), array.reshape(3, -1))


@pytest.mark.parametrize(
    ("array", "message"), [(np.array([{}]), "without objects"), (np.ones((2, 2, 2)), "shape")]
)
def test_npy_that_is_no_table(tmp_path, array, message):
    np.save(tmp_path / "x.npy", array)
    with pytest.raises(ValueError, match=message):
        read(tmp_path / "x.npy")


@pytest.mark.parametrize("name", ["x.npy", "x.parquet", "x.xlsx"])
def test_foreign_content(tmp_path, name):
    (tmp_path / name).write_text(CLEAN)
    with pytest.raises(ValueError, match=name):
        read(tmp_path / name)


def test_parquet(tmp_path, monkeypatch):
    file = tmp_path / "x.PARQUET"
    pd.DataFrame(TABLE).set_index("x").to_parquet(file)
    assert_frame_equal(read(file), pd.DataFrame(TABLE))
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[parquet\]"'):
        read(file)
