import pytest

from moot.checking.entailment import Judgement
from moot.checking.pieces import Text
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
    settings = CheckerSettings(model=str(tmp_path / "absent"), multilingual_model="")
    return Checker(settings, threads=1)


@pytest.fixture(scope="module")
def checker():
    return Checker(CheckerSettings(), threads=2)


def test_a_verbatim_sentence_passes_without_the_model(without_model):
    support = without_model.check("The default page size is 4096 bytes", PASSAGE)
    assert (support.supported, support.score) == (True, 1)


def test_half_a_character_is_no_obstacle(without_model):
    assert without_model.check("The quay \ud83d is long.", "The quay \ud83d is long.").supported


def test_a_steps_number_is_no_figure(without_model):
    assert without_model.check("2. The default page size is 4096 bytes.", PASSAGE).supported


def test_a_changed_number_is_flagged_with_its_reason_and_quotation(monkeypatch):
    monkeypatch.setattr(Checker, "_judge", lambda _, __, pairs: [Judgement(1, 0)] * len(pairs))
    support = Checker(CheckerSettings(), 1).check("The default page size is 8192 bytes.", PAGE)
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
        ("The file has pages " * 60, PASSAGE, "too long"),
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


def test_a_model_that_cannot_be_loaded_is_named(without_model):
    with pytest.raises(MootError, match="absent could not be loaded"):
        without_model.check("Pages all have one size.", PASSAGE)


def test_check_claim_follows_the_owners_config(home):
    assert check_claim(GERMAN, GERMAN).supported
    home.mkdir(exist_ok=True)
    for switched_off in ("multilingual_model: ''", "languages: []"):
        (home / "config.yaml").write_text(f"checker: {{{switched_off}}}")
        assert not check_claim(GERMAN, GERMAN).checked


@pytest.mark.parametrize(
    ("claim", "belief", "supported"),
    [
        ("A plain vacuum does not give disk space back to the system.", 0.72, False),
        ("Who possesses what is left unrecorded.", 0.98, True),
        ("Ownership commands are not output.", 0.72, True),
    ],
)
def test_a_claim_in_other_words_needs_a_model_that_is_sure(monkeypatch, claim, belief, supported):
    monkeypatch.setattr(Checker, "_judge", lambda _, __, pairs: [Judgement(belief, 0)] * len(pairs))
    support = Checker(CheckerSettings(), 1).check(claim, "Do not output commands to set ownership.")
    assert support.supported == supported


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


BRIDGE = "Die Stadt hat drei Brücken. Die älteste wurde 1874 eröffnet und ist 1.200 Meter lang."
HOW_TO = (
    "Moving house\n1) On the laptop:\n```sh\nmoot backup ~/backups\n```\n2) Copy the file over."
)
FARES = "Line: Harbour | Fare: 12 euros | Stops: 4\nLine: Hill | Fare: 18 euros | Stops: 9"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "source", "supported"),
    [
        ("On the laptop, run `moot backup ~/backups`.", HOW_TO, True),
        ("Ollama keeps its models when you copy the file over.", HOW_TO, False),
        ("Hill, Fare: 18 euros", FARES, True),
        ("Hill, Fare: 12 euros", FARES, False),
        ("The Harbour and Hill fares come to 30 euros in total.", FARES, True),
        ("Die älteste Brücke der Stadt gibt es seit 1874.", BRIDGE, True),
        ("Die älteste Brücke der Stadt wurde im Krieg zerstört.", BRIDGE, False),
        ("The town's oldest bridge is 1,200 metres long.", BRIDGE, True),
        ("The town has no bridges.", BRIDGE, False),
        ("Le plus ancien pont de la ville a été ouvert en 1847.", BRIDGE, False),
    ],
)
def test_steps_cells_sums_and_other_languages(checker, claim, source, supported):
    support = checker.check(claim, source)
    assert (support.checked, support.supported) == (True, supported)
    assert bool(support.derived) == ("total" in claim)


@pytest.mark.slow
def test_a_claim_finds_its_place_in_a_long_page_in_another_language(checker):
    support = checker.check("Größere Seiten verringern den Aufwand bei großen Blobs.", PAGE)
    assert (support.supported, support.quote) == (
        True,
        "Larger pages reduce overhead for big blobs.",
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "supported"),
    [
        ("Three tickets cost 42 crowns.", True),
        ("Three tickets cost 52 crowns.", False),
        ("Three tickets cost 14 crowns.", False),
        ("Three day passes cost 42 crowns.", False),
    ],
)
def test_a_price_is_multiplied_by_the_claims_own_count(checker, claim, supported):
    source = "The ferry leaves hourly. A ticket costs 14 crowns. A day pass costs 38 crowns."
    assert checker.check(claim, source).supported == supported


LEDGER = """\
Date: 2026-10-13 | Payee: Café Anker | Category: Eating out | Amount EUR: -24.37
Date: 2026-10-14 | Payee: Pixelpost Pro | Category: Subscriptions | Amount EUR: -4.99"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "supported"),
    [
        ("Pixelpost Pro costs €4.99.", True),
        ("Pixelpost Pro costs €5.99.", False),
        ("Pixelpost Pro costs €24.37.", False),
    ],
)
def test_a_debit_is_a_cost(checker, claim, supported):
    assert checker.check(claim, LEDGER).supported == supported


BOILER = ["The boiler must not be restarted while the red lamp is lit. Call the engineer first."]
LEASE = [
    "The rent is €1,080 a month. The tenant may terminate with a notice period of three months to "
    "the end of a calendar month. Notice must reach the landlord by the last day of the month "
    "before the period begins.",
    '1. The amount in clause 2 becomes €1,140.\n2. In clause 9, "three months" is replaced by "two '
    'months".',
]
REBASE = ["If the old branch had three commits, the old tip of the subsystem is `topic~3`."]
SLOTS = ["pg_drop_replication_slot drops the physical or logical replication slot that is named."]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "passages", "is_contrary"),
    [
        ("The boiler can be restarted while the red lamp is lit.", BOILER, True),
        ("It is safe to restart the boiler when the red lamp is on.", BOILER, True),
        ("The rent is €1,800 a month.", LEASE, True),
        ("The notice period is two months.", LEASE[:1], True),
        ("The notice period is two months.", LEASE, False),
        ("The rent is €1,140 a month.", LEASE, False),
        ("The rent is more than €900 a month.", LEASE, False),
        ("The rent is €12,960 a year.", LEASE, False),
        ("To be out by 30 June, your notice must reach the landlord by 30 April.", LEASE, False),
        ("Since she has two commits, the old tip of the shared branch is `HEAD~2`.", REBASE, False),
        ("Drop only the retired replica's slot with `pg_drop_replication_slot`.", SLOTS, False),
    ],
)
def test_only_a_plain_denial_counts_as_a_contradiction(checker, claim, passages, is_contrary):
    assert checker.examine(claim, list(map(Text, passages))).support.is_contrary == is_contrary
