import pytest

from moot.text.language import language_of


@pytest.mark.parametrize(
    "text",
    [
        *("", "42", "SQLite page size default", "llama.cpp Q4_0 vs Q8_0 perplexity"),
        *("Is Rio de Janeiro safe?", "Kubernetes vs Nomad", "What does 道 mean in Taoism?"),
    ],
)
def test_short_or_technical_text_is_english(text):
    assert language_of(text) == "en"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Wie groß ist die default page size in SQLite?", "de"),
        ("Quelle est la capitale de la France ?", "fr"),
        ("¿Cuál es la capital de Perú?", "es"),
        ("Hoe groot is Amsterdam?", "nl"),
        ("SQLite 的默认页面大小是多少？", "zh"),
        ("東京の人口は何人ですか", "ja"),
        ("서울의 인구는 얼마입니까?", "ko"),
        ("Какая столица России?", "ru"),
        ("भारत की राजधानी क्या है", "hi"),
    ],
)
def test_clear_evidence_names_another_language(text, language):
    assert language_of(text) == language
