"""XQuAD files as paragraphs and questions."""

import json
from pathlib import Path
from typing import NamedTuple


class Question(NamedTuple):
    text: str
    paragraph: int


class Collection(NamedTuple):
    paragraphs: list[str]
    articles: list[int]
    """The article that each paragraph is from."""
    questions: list[Question]


def read_xquad(file: Path) -> Collection:
    collection = Collection([], [], [])
    for number, article in enumerate(json.loads(file.read_bytes())["data"]):
        for paragraph in article["paragraphs"]:
            place = len(collection.paragraphs)
            collection.questions.extend(Question(q["question"], place) for q in paragraph["qas"])
            collection.paragraphs.append(paragraph["context"])
            collection.articles.append(number)
    return collection
