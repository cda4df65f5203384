"""A text without handles keeps its words, and gets only the sources that its author names."""

import pytest

from tests.support.scripted import scripted, speaker
from tests.support.table import FACT, Table

ADVICE, GUESS = "I would sail in.", "It may silt up."
UNCITED = f"{FACT} {ADVICE} {GUESS} [hypothesis]"


def analysts_posts(**replies):
    table = Table(script=scripted(Analyst=UNCITED, **replies), rounds=1).run()
    return table, [post for post in table.thread.posts if post.seat == "Analyst"]


def test_the_author_names_its_sources_and_no_word_changes():
    _, (post,) = analysts_posts(citer={"passages": ["S1", "none"]})
    assert [(claim.text, claim.mark, claim.handles) for claim in post.claims] == [
        (FACT, "cited", ["S1"]),
        (ADVICE, "inference", []),
        (GUESS, "hypothesis", []),
    ]
    assert (post.raw, post.usage.attempts) == (UNCITED, 1)


@pytest.mark.parametrize("named", [["none", "none"], ["S1"], ["S99", "S1"]])
def test_if_it_names_none_or_is_unreadable_nothing_is_cited_for_it(named):
    table, (post,) = analysts_posts(citer={"passages": named})
    assert "cited no passage" in post.failure and not post.citations
    again = [prompt for prompt in table.prompts if speaker(prompt) == "Analyst"][-1]
    assert "was refused" in again and ADVICE not in again


def test_a_text_with_any_handle_is_not_asked_about():
    assert "citer" not in map(speaker, Table().run().prompts)
