"""Class files and split lists, as editors and spreadsheets save them."""

import pytest
from data.made_up import bands, noted, photo, refusal, write

from sceneparse.core.errors import SceneParseError
from sceneparse.data import open_dataset
from sceneparse.data.labels.class_files import read_class_rows

NAMES = [("sky", None, None), ("café table", None, None)]
IDS = [("sky", 3, None), ("café table", 7, None)]
COLORS = [("sky", None, (0, 0, 255)), ("café table", None, (16, 32, 48))]
BOTH = [("sky", 3, (0, 0, 255)), ("café table", 7, (16, 32, 48))]


def rows(tmp_path, content, name="classes.txt"):
    return [(r.name, r.id, r.color) for r in read_class_rows(write(tmp_path, {name: content}) / name)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("sky\ncafé table", NAMES),
        ("\ufeffsky \r\n\r\n# furniture\r\ncafé\u00a0table\r\n", NAMES),
        ("sky\r\ncafé table\r\n".encode("utf-16"), NAMES),
        ('Name,\n"sky",\n"café table",\n,\n', NAMES),
        ("3 sky\n7\tcafé table", IDS),
        ("3: sky\n7 = café table", IDS),
        ("id name\n3 sky\n7 café table", IDS),
        ("sky;3\ncafé table;7", IDS),
        ("Pixel Value, Class\n3, sky\n7, café table", IDS),
        ("My classes;;\n;;\nName;Notes;ID\nsky;blue, mostly;3.0\ncafé table;;7.0", IDS),
        ("sky 0 0 255\ncafé table 16 32 48", COLORS),
        ("sky,0,0,255\ncafé table,16,32,48", COLORS),
        ("sky #0000FF\ncafé table #102030", COLORS),
        ("0 0 255\tsky\n16 32 48\t\tcafé table", COLORS),
        ("name,r,g,b\nsky,0,0,255\ncafé table,16,32,48", COLORS),
        ("# label:color_rgb:parts:actions\nsky:0,0,255::\ncafé table:16,32,48:leg,top:", COLORS),
        ("sky:0, 0, 255::\ncafé table: 16.0,32.0,48.0 ::", COLORS),
        ("```txt\nsky\ncafé table\n```", NAMES),
        ("3 sky 0 0 255\n7 café table (16, 32, 48)", BOTH),
        ('id,name,color\n3,sky,#0000ff\n7,café table,"16,32,48"', BOTH),
        ("zone 1\nzone 2", [("zone 1", None, None), ("zone 2", None, None)]),
    ],
)
def test_class_files(tmp_path, content, expected):
    assert rows(tmp_path, content) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("sky:0,0,9::\ncrack # 1:9,0,0::", [("sky", None, (0, 0, 9)), ("crack # 1", None, (9, 0, 0))]),
        ("crack # a:9,0,0::\nsky:0,0,9::", [("crack # a", None, (9, 0, 0)), ("sky", None, (0, 0, 9))]),
        ("crack # 1,9,0,0\nsky,0,0,9 # blue", [("crack # 1", None, (9, 0, 0)), ("sky", None, (0, 0, 9))]),
        ("9 0 0 a # 1\n0 0 9 a # 2", [("a # 1", None, (9, 0, 0)), ("a # 2", None, (0, 0, 9))]),
        ("crack # 1\ncrack # 2", [("crack # 1", None, None), ("crack # 2", None, None)]),
        ("3 crack # 1\n7 crack # 2", [("crack # 1", 3, None), ("crack # 2", 7, None)]),
        ("sky # 0\ncafé table # 1", NAMES),
        ("sky # was 0 0 255\ncafé table", NAMES),
        ("sky 0 0 255 # 1\ncafé table 16 32 48 # was 1 2 3", COLORS),
        ("3 sky # and clouds\n7 café table", IDS),
    ],
)
def test_a_number_sign_in_a_name_is_no_comment(tmp_path, content, expected):
    assert rows(tmp_path, content) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ([dict(zip(("name", "id", "color"), row, strict=True)) for row in BOTH], BOTH),
        (["sky", "café table"], NAMES),
        ({"sky": 3, "café table": 7}, IDS),
        ({"3": "sky", "7": "café table"}, IDS),
        ({"sky": [0, 0, 255], "café table": "#102030"}, COLORS),
    ],
)
def test_json_class_files(tmp_path, content, expected):
    assert rows(tmp_path, content, "classes.json") == expected


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "found no classes"),
        ("café".encode("cp1252"), "not UTF-8"),
        ("sky 0 0 256", "from 0 to 255"),
        ("sky:0,n/a,9::", "from 0 to 255"),
        ("1 sky\n1 road", "both have the id 1"),
        ("car\n2 wheeler", "'car' has none"),
        ("sky 1\nroad 2", "may be an id or part of the name"),
        ("label\nsky", "may be a heading or a class"),
        ("sky,0,0,255,255,1", "cannot tell the columns"),
        ("sky,0,0,255,255", "cannot tell the columns"),
        ("id,r,g,b\n0,1,2,3", "no column called name"),
        ("Klasse;Farbe\nsky;#0000ff", "if it is a heading"),
        ("70000 sky", "0 to 65535"),
    ],
)
def test_ambiguous_class_files_are_refused(tmp_path, content, words):
    with pytest.raises(SceneParseError, match=rf"classes\.txt: .*{words}"):
        rows(tmp_path, content)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("lists")
    for seed, name in enumerate(["007", "a b,c.1", "x/twin", "y/twin"]):
        write(root, {f"images/{name}.jpg": photo(seed), f"masks/{name}.png": bands(0, 1)})
    return write(root, {"images/bare.jpg": photo(9), "classes.txt": "sky\nroad"})


@pytest.mark.parametrize(
    "content",
    [
        "a b,c.1\n007",
        "```\na b,c.1\n007\n```",
        "\ufeffA B,C.1.jpg \r\n\r\n007.png\r\n007\r\n",
        "a b,c.1\r\n007\r\n".encode("utf-16"),
        'File name,notes\n"a b,c.1.jpg",fine\n7,\n,\n',
        "Report;;\nid;notes;image\n1;fine;a b,c.1\n2;;007",
        "C:\\data\\images\\a b,c.1.jpg\n./images/007.jpg masks/007.png",
    ],
)
def test_split_lists(root, tmp_path, content):
    write(tmp_path, {"list.txt": content})
    assert open_dataset(root, split=tmp_path / "list.txt").names == ["a b,c.1", "007"]


def test_a_list_must_tell_twins_apart(root):
    assert "'twin' could be" in refusal(root, split=["twin"])
    assert open_dataset(root, split=["y/twin", "images/x/twin.jpg"]).names == ["y/twin", "x/twin"]


def test_what_a_list_names_must_exist(root):
    assert "no image named 'z/twin', '008'" in refusal(root, split=["007", "z/twin", "008"])
    assert "several splits" in refusal(root, split=["007,train", "x/twin,test"])
    assert "names no image" in refusal(root, split=[])
    assert "nowhere.txt: cannot read" in refusal(root, split="nowhere.txt")
    assert noted(open_dataset(root, split=["007", "bare"]), "bare.jpg", "no labels")
