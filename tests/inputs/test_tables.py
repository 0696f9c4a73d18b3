import pytest

from feedwarden.errors import SetupError
from feedwarden.events.post import Post


@pytest.mark.parametrize(
    "content",
    [
        "text\none\ntwo\n",
        'Monthly report\n""\ntext\none\ntwo\n',
        "sep=;\nText;Note\none;\ntwo;x\n",
        "Export, March\ntext,note\none,\n,\ntwo,x\n",
        "Image, id and more\nid,text,lang,note\n,one,,\n,two,,\n",
        "text,note\none,x\ntext,note\ntwo,x\n",
        "text,type,verdict\none,image,hate\ntwo,image,hate\n",
        ",text,,\n0,one,,\n1,two,,\n",
        "version,text\n1,one\n1,two\n",
    ],
)
def test_titles_padding_and_cells_that_look_like_a_header_change_nothing(read, content):
    assert read("a.csv", content) == [Post("1", "comment", "one"), Post("2", "comment", "two")]


@pytest.mark.parametrize(
    "content", ["comment_id,text\n7,one\n", "Export\n\nid\ttext\n\tone\n", "text\none\n"]
)
def test_a_table_is_known_without_its_suffix(read, content):
    assert read("export.txt", content) == [Post("1", "comment", "one")]


def test_one_column_keeps_its_separators(read):
    assert [post.text for post in read("a.csv", "text\nyes; no, image, id\n")] == [
        "yes; no, image, id"
    ]


def test_a_database_dump_needs_no_quoting(read):
    posts = read("a.tsv", 'id\ttext\n1\t"so" he said\n2\t"open\n3\tlast\n')
    assert [post.text for post in posts] == ['"so" he said', '"open', "last"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,body\n1,hello\n", "FEEDWARDEN_INPUT_TEXT"),
        ("piped", "id,body\n1,hello\n", "FEEDWARDEN_INPUT_TEXT"),
        ("a.csv", "a\nb\nc\nd\ntext\ne\n", "FEEDWARDEN_INPUT_FORMAT"),
        ("a.csv", "id,text,Text\n1,a,b\n", "two columns are named `text`"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(read, name, content, cause):
    with pytest.raises(SetupError, match=cause):
        read(name, content)
