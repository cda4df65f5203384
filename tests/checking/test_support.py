import pytest

from moot.checking.support import Checker, check_claim
from moot.config.checker import CheckerSettings
from moot.errors import MootError

PASSAGE = """File format > Pages
A database file is divided into pages of equal size. The default page size is 4096 bytes. \
Larger pages reduce overhead for big blobs. \
Priya Raman wrote the pager and Tomas Novak tested it."""
FILLER = "".join(f"Visitors to hall {n} will find the usual displays.\n" for n in range(100, 140))
PAGE = f"{FILLER}{PASSAGE}\n{FILLER}"
GERMAN = "Die Datei ist in Seiten gleicher Größe aufgeteilt, die nicht geändert werden können."


@pytest.fixture
def without_model(tmp_path):
    return Checker(CheckerSettings(model=str(tmp_path / "absent")), threads=1)


@pytest.fixture(scope="module")
def checker():
    return Checker(CheckerSettings(), threads=2)


def test_a_verbatim_sentence_passes_without_the_model(without_model):
    support = without_model.check("The default page size is 4096 bytes", PASSAGE)
    assert (support.supported, support.score) == (True, 1)


def test_a_changed_number_is_flagged_with_its_reason_and_quotation(without_model):
    support = without_model.check("The default page size is 8192 bytes.", PAGE)
    assert support.checked and not support.supported
    assert support.reason == "the passage says 4096, not 8192"
    assert support.quote == "The default page size is 4096 bytes."


@pytest.mark.parametrize(
    ("claim", "source", "reason"),
    [
        (GERMAN, PASSAGE, "language of the claim (de)"),
        ("The file has pages.", GERMAN, "language of the passage (de)"),
        ("The file has pages.", "数据库文件被分成大小相同的页。", "language of the passage (zh)"),
        (" ", PASSAGE, "empty"),
        ("The file has pages. " * 60, PASSAGE, "too long"),
    ],
)
def test_what_the_checker_cannot_read_is_not_checked(without_model, claim, source, reason):
    support = without_model.check(claim, source)
    assert not support.checked and not support.supported
    assert reason in support.reason


@pytest.mark.parametrize("source", ["", FILLER], ids=["empty", "unrelated"])
def test_a_source_with_nothing_on_the_subject_supports_nothing(without_model, source):
    support = without_model.check("Kestrels hover.", source)
    assert support.checked and not support.supported


def test_claims_in_an_unknown_language_are_not_compared(without_model):
    assert without_model.contradictions([("a", GERMAN), ("b", GERMAN.replace("nicht ", ""))]) == []


def test_a_model_that_cannot_be_loaded_is_named(without_model):
    with pytest.raises(MootError, match="absent could not be loaded"):
        without_model.check("Pages all have one size.", PASSAGE)


def test_check_claim_follows_the_owners_config(home):
    assert not check_claim(GERMAN, GERMAN).checked
    home.mkdir(exist_ok=True)
    (home / "config.yaml").write_text("checker: {languages: [en, de]}")
    assert check_claim(GERMAN, GERMAN).supported


@pytest.mark.slow
@pytest.mark.parametrize("source", [PASSAGE, PAGE], ids=["passage", "page"])
@pytest.mark.parametrize(
    ("claim", "supported"),
    [
        ("By default, a page is 4,096 bytes.", True),
        ("All the pages of a database file are the same size.", True),
        ("Larger pages increase overhead for big blobs.", False),
        ("Tomas Novak wrote the pager.", False),
        ("Small pages wear out flash drives sooner.", False),
    ],
)
def test_paraphrases_pass_and_distortions_are_flagged(checker, source, claim, supported):
    support = checker.check(claim, source)
    assert support.supported == supported
    assert bool(support.reason) != supported
    assert support.quote and support.quote in source


@pytest.mark.slow
def test_only_the_two_seats_in_conflict_are_reported_even_after_unloading(checker):
    claims = [
        ("a", "The default page size is 4096 bytes."),
        ("b", "The maximum page size is 65536 bytes."),
        ("c", "The default page size is 1024 bytes."),
        ("d", "Tomatoes ripen in August."),
    ]
    checker.unload()
    assert [(first, second) for first, second, _ in checker.contradictions(claims)] == [(0, 2)]
