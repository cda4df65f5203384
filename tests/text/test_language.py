import pytest

from moot.text.language import language_of, word_frequencies


@pytest.mark.parametrize(
    "text",
    [
        *("", "42", "SQLite page size default", "llama.cpp Q4_0 vs Q8_0 perplexity"),
        *("Postgres vacuum tuning", "Kubernetes vs Nomad", "What does 道 mean in Taoism?"),
        *("and on Windows?", "SQLite WAL over NFS?", "PRAGMA journal_mode=WAL;", "Rust or Go?"),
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
        ("Hoeveel inwoners heeft Amsterdam?", "nl"),
        ("Mji mkuu wa Kenya ni upi na una watu wangapi?", "sw"),
        ("SQLite 的默认页面大小是多少？", "zh"),
        ("東京の人口は何人ですか", "ja"),
        ("서울의 인구는 얼마입니까?", "ko"),
        ("Какая столица России?", "ru"),
        ("भारत की राजधानी क्या है", "hi"),
    ],
)
def test_clear_evidence_names_another_language(text, language):
    assert language_of(text) == language


def test_word_frequencies_are_found_by_the_code_that_language_of_gives():
    norwegian = language_of("Havnen er fjorten meter dyp og åpen hele året.")
    assert word_frequencies(norwegian)["og"] == pytest.approx(0.03, abs=0.01)
    assert word_frequencies("sw") == {}
