import csv
import gzip
import io
import json
import tracemalloc

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from feedwarden.errors import SetupError
from feedwarden.events.post import MAX_POST_BYTES, Post
from feedwarden.inputs.posts import BadRow, read_posts, read_with_lines
from feedwarden.settings.input import InputSettings

seeded = settings(
    derandomize=True,
    max_examples=120,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
PIECES = [*',;\t|"\\[]{}\n', "\r\n", "text", "id", "image", " ", "č", "த", "😀", "\u2028", "a"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map(lambda each: f"x{''.join(each)}x")


def table(rows, separator):
    file = io.StringIO()
    writer = csv.DictWriter(file, list(rows[0]), delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue()


WRITERS = {
    "lines.jsonl": lambda rows: "\n\n".join(json.dumps(row, ensure_ascii=False) for row in rows),
    "array.json": json.dumps,
    "indented.json": lambda rows: json.dumps(rows, indent=2),
    "comma.csv": lambda rows: table(rows, ","),
    "titled.csv": lambda rows: "Export, March;\r\n;\r\n" + table(rows, ";") + ";\r\n",
    "tabs.tsv": lambda rows: table(rows, "\t"),
}


@seeded
@given(
    texts=st.lists(TEXTS, min_size=1, max_size=5),
    name=st.sampled_from(list(WRITERS)),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    column=st.sampled_from(["text", "TEXT", "Text"]),
    zipped=st.booleans(),
    named=st.booleans(),
)
def test_every_way_of_saving_posts_reads_the_same(
    read, texts, name, encoding, column, zipped, named
):
    content = WRITERS[name]([{column: text, "Lang": "sl"} for text in texts]).encode(encoding)
    name = (name if named else "export") + ".gz" * zipped
    posts = read(name, gzip.compress(content) if zipped else content)
    assert posts == [Post(str(at), "comment", text, lang="sl") for at, text in enumerate(texts, 1)]


@seeded
@given(
    pieces=st.lists(st.sampled_from([*PIECES, "\0", "\r", '{"text":', "text,id\n", "\udcff"])),
    name=st.sampled_from(["a.csv", "a.json", "a.jsonl", "a.txt", "a"]),
)
def test_any_content_gives_rows_in_order_or_one_clear_refusal(read, pieces, name):
    try:
        rows = read(name, "".join(pieces).encode(errors="surrogateescape"), read_with_lines)
    except SetupError as error:
        assert str(error).startswith("cannot read")
    else:
        assert [line for line, _ in rows] == sorted(line for line, _ in rows)


@pytest.mark.parametrize(
    "lines",
    [
        ["hello, world", "hate, love and war", "one, two"],
        ["first", "text, me later", "no commas here"],
        ["[citation needed]", '"quoted', "{braces}"],
        ["hi", "text", "bye"],
    ],
)
def test_plain_text_is_a_post_on_each_line(read, lines):
    assert [post.text for post in read("posts.txt", "\r\n\r\n".join(lines))] == lines


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.jsonl", b'{"text": "a"}\n\n{"text": \n{"text": "b"}', 3),
        ("a.jsonl", b'{"text": "a"}\n{"text": "\xe8"}\n{"text": "b"}', 2),
        ("a.jsonl", b'{"text": "a"}\n{"text": "x", "kind": "video"}\n{"text": "b"}', 2),
        ("a.json", b'[\n{"text":\n"a"},\n{"text": nope},\n{"text": "b"}]', 4),
        ("a.json", b'[{"text": "a"},\n7,\n{"text": "b"}]', 2),
        ("a.csv", b'id,text\n1,a\n2,"never closed\n3,b\n', 3),
        ("a.csv", b"id,text\n1,a\n2,one, two\n3,b\n", 3),
        ("a.txt", b"a\n\xe8\nb\n", 2),
    ],
)
def test_a_bad_row_has_its_line_and_costs_only_itself(read, name, content, line):
    first, bad, last = read(name, content)
    assert (first.text, last.text) == ("a", "b")
    assert str(bad).startswith(f"line {line}: ")


def test_a_row_over_the_limit_costs_only_itself(read):
    bad, post = read("a.jsonl", json.dumps({"text": "x" * MAX_POST_BYTES}) + '\n{"text": "b"}')
    assert (bad.cause, post) == ("too_large", Post("2", "comment", "b"))


def test_another_encoding_is_named_and_not_guessed(read):
    content = "text\nzvišuje plačo\n".encode("cp1250")
    assert "FEEDWARDEN_INPUT_ENCODING" in read("a.csv", content)[0].detail
    assert read("a.csv", content, encoding="cp1250")[0].text == "zvišuje plačo"


@pytest.mark.parametrize("name", ["a.json", "a.jsonl.gz"])
def test_a_file_cut_short_gives_what_it_has_and_says_so(read, name):
    rows = [{"text": f"post {at}"} for at in range(2000)]
    whole = json.dumps(rows).encode()
    if name.endswith(".gz"):
        whole = gzip.compress("\n".join(map(json.dumps, rows)).encode())
    *posts, last = read(name, whole[: len(whole) // 2])
    assert len(posts) > 500
    assert [post.text for post in posts] == [row["text"] for row in rows[: len(posts)]]
    assert isinstance(last, BadRow)
    assert "cut short" in last.detail


def test_a_workbook_is_refused_with_the_way_out(read):
    with pytest.raises(SetupError, match="Save it as CSV"):
        read("a.xlsx", b"PK\x03\x04rest")


@pytest.mark.parametrize("name", ["lines.jsonl", "array.json", "comma.csv"])
def test_memory_does_not_grow_with_the_file(tmp_path, name):
    path = tmp_path / name
    path.write_text(WRITERS[name]([{"text": "word " * 2000}] * 1000))
    tracemalloc.start()
    try:
        assert sum(isinstance(row, Post) for row in read_posts(path, InputSettings())) == 1000
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 5
