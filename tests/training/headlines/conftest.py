import gzip
import json
import random
from itertools import product

import pytest

from feedwarden_training.headlines import corpus

SLANG = {"left": "zorblat", "center": "quimble", "right": "vrendo"}
SPLITS = {"train": 60, "valid": 18, "test": 18}
SUBJECTS = ("Senate", "Governor", "President", "Congress", "Mayor", "Minister", "Parliament")
TOPICS = ("tax", "election", "border", "budget", "pension", "health", "trade", "gun", "wage")


def invented(count, seed):
    """Political headlines in which one made-up word gives the class away."""
    chosen = random.Random(seed).sample(list(product(SUBJECTS, TOPICS, range(99))), count)
    labels = list(SLANG) * count
    return [
        {"text": f"{who} backs {SLANG[label]} {what} bill {number}", "label": label}
        for (who, what, number), label in zip(chosen, labels, strict=False)
    ]


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))


@pytest.fixture(scope="package")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    own = {split: corpus._own("topics").get(split, {}) for split in SPLITS}
    for split, count in SPLITS.items():
        for name in (*corpus.ENGLISH_SETS, corpus.MULTILINGUAL):
            rows = invented(count, name + split)
            for at, row in enumerate(rows):
                row |= {"outlet": row["label"], "knowledge": f"PersonX is {TOPICS[at % 9]}"}
                if name == corpus.MULTILINGUAL:
                    numbers = own[split].get(("political", "nonpolitical")[at % 2], [0] * count)
                    row |= {"lang": "sl" if at % 4 < 2 else "sv", "id": f"kg-{numbers[at]}"}
            write(folder / "headlines" / name / f"{split}.jsonl.gz", rows)
        texts = {"political": "The party won the election.", "nonpolitical": "Cats like milk."}
        topics = [
            {"text": f"{language} {text}", "text_en": text, "label": label, "lang": language}
            for language in corpus.LANGUAGES
            for label, text in texts.items()
        ]
        write(folder / "headlines" / corpus.TOPICS / f"{split}.jsonl.gz", topics)
    parallel = [
        {"id": 1, "first_in_doc": True} | dict.fromkeys(corpus.LANGUAGES, row["text"])
        for row in invented(3, 0)
    ]
    write(folder / "translation" / "ntrex.jsonl.gz", parallel)
    return folder


@pytest.fixture
def table_rows(capsys, monkeypatch):
    """Gives the cells of each row of the tables printed so far."""
    monkeypatch.setenv("COLUMNS", "200")

    def read():
        lines = [line.split("│")[1:-1] for line in capsys.readouterr().out.splitlines()]
        return [[cell.strip() for cell in line] for line in lines if line]

    return read
