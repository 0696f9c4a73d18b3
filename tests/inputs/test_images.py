from feedwarden.inputs.posts import read_labelled, read_posts
from feedwarden.settings.input import InputSettings
from tests.fixtures.pictures import encoded, image_post, poster

PICTURE = encoded(poster(size=(8, 8)))


def test_a_folder_gives_its_images_labelled_by_subfolder(tmp_path):
    for name in ("Not Hate/b.png", "hate/a.jpg", "hate/.hidden.png", "notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(PICTURE)
    rows = list(read_labelled(tmp_path, InputSettings(text="body")))
    assert [(row.post.id, row.labels["hate"]) for row in rows] == [
        ("Not Hate/b.png", "not_hate"),
        ("hate/a.jpg", "hate"),
    ]
    assert {row.post.image for row in rows} == {image_post(PICTURE)["image"]}


def test_a_file_that_is_no_image_is_named(tmp_path):
    (tmp_path / "broken.png").write_text("not a picture")
    [row] = read_posts(tmp_path, InputSettings())
    assert "'broken.png'" in str(row)


def test_a_path_is_relative_to_the_file_and_reads_nothing_but_images(read, tmp_path):
    (tmp_path / "memes").mkdir()
    (tmp_path / "memes" / "a.png").write_bytes(PICTURE)
    (tmp_path / "private.txt").write_text("a secret")
    post, private, absent = read("a.csv", "image,text\nmemes\\a.png,hi\nprivate.txt,\nb.png,\n")
    assert (post.kind, post.text, post.image) == ("image", "hi", image_post(PICTURE)["image"])
    assert (private.cause, absent.cause) == ("bad_image", "image_unavailable")
    assert b"secret" not in private.raw
