import pytest

from moot.evidence.prose import Shown, read_prose
from moot.evidence.quoting import quote
from moot.evidence.records import Passage, Sentence

ROW = "Line: Harbour | Note: Runs late. Often full | Fare: 6 euros"
CODE = "tar -c notes \\\n  -f notes.tar"


def passage(text, handle="S1"):
    return Passage(handle=handle, source=handle, start=0, text=text)


def test_a_row_is_quoted_whole_although_a_cell_has_a_full_stop():
    cited = quote(passage(f"{ROW}\nLine: Hill | Fare: 2 euros"), "It is often full, at 6 euros.")
    assert [citation.quote for citation in cited] == [ROW]


def test_code_is_quoted_whole_without_its_fences():
    cited = quote(passage(f"Pack it like this:\n\n```sh\n{CODE}\n```"), "Run tar on the notes.")
    assert [citation.quote for citation in cited] == [CODE]


def test_a_claims_id_beside_a_passage_that_it_never_cited_is_passed_over():
    depth, tides = passage("The harbour is deep."), passage("Tides reach 3 metres.", "S2")
    earlier = Sentence(id="K1", text="It is deep.", mark="cited", citations=quote(depth, "deep"))
    shown = Shown(passages=[depth, tides], claims={"K1": earlier})

    (claim,) = read_prose("Tides reach 3 metres. [S2, K1]", shown).claims

    assert ([c.quote for c in claim.citations], claim.origins) == ([tides.text], ())


@pytest.mark.parametrize("label", ["ports/alder", "ports/alder · Port Alder"])
def test_a_passages_path_that_is_copied_after_its_handle_is_no_sentence(label):
    depth = passage("The harbour is deep.").but(trail="ports/alder · Port Alder")
    prose = read_prose(f"- The harbour is deep. [S1] {label}", Shown(passages=[depth]))
    assert [sentence.text for sentence in prose.sentences] == ["The harbour is deep."]


def test_an_answer_that_repeats_its_question_is_quoted_with_its_deciding_sentence_too():
    text = "Dredging lifts loose silt from the berth floor. It never moves bedrock."
    question = "Why does yearly dredging fail to deepen the old northern harbour for big tankers?"
    answer = (
        "Yearly dredging fails to deepen the old northern harbour for big tankers, as it lifts "
        "loose silt from the berth floor and moves no bedrock."
    )
    assert [cited.quote for cited in quote(passage(text), answer, about=question)] == [text]
