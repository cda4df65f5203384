"""The decoder and the writer, on a stand-in for llama.cpp that wants to say a given text."""

import re
from datetime import date

import numpy as np
import pytest

from moot.models.llama.decoder import Decoder, best_tokens
from moot.models.llama.writer import Writer
from moot.models.request import Move, Prompt, Quotable, Request

DEPTH, QUAY = "The harbour is 14 metres deep.", "The harbour is 90 metres wide."
END = 0


class Words:
    """A vocabulary that grows as it meets words."""

    eos = END

    def __init__(self):
        self._pieces = ["<end>"]

    def tokens(self, text):
        # As in real ones, a line break shares a token with the punctuation before it.
        pieces = re.findall(r" ?\w+| ?[^\w\s]\n*|\n+| ", text)
        self._pieces += [piece for piece in dict.fromkeys(pieces) if piece not in self._pieces]
        return [self._pieces.index(piece) for piece in pieces]

    def piece(self, token):
        return self._pieces[token].encode() if token < len(self._pieces) else b"<unused>"

    def text(self, tokens):
        return "".join(self._pieces[token] for token in tokens)

    def is_end(self, token):
        return token == END

    def is_markup(self, token):
        return self.piece(token).startswith(b"<")


class Context:
    """Likes the next token of its script best, then ending, then the words that it prefers.

    What is forced on it is no part of the script, but it goes on after any of it that is.
    """

    size = 10_000

    def __init__(self, script, prefers):
        self.vocabulary, self.tokens = Words(), []
        self._script = script
        self._prefers = self.vocabulary.tokens(prefers)

    def logits(self):
        scores = np.zeros(400, np.float32)
        scores[self._prefers], scores[END] = 1, 2
        scores[self.vocabulary.tokens(self._script)[:1]] = 3
        return scores

    def push(self, tokens):
        text = self.vocabulary.text(tokens)
        if self._script.startswith(text):
            self._script = self._script.removeprefix(text)
        else:
            # A citation has gone between a sentence's last mark and its line break.
            around = re.fullmatch(r"(\S*) \[|.*\](\n*)", text)
            self._script = self._script.removeprefix((around and (around[1] or around[2])) or "")
        self.tokens += tokens


def write(script, *moves, prefers="", limit=500, exits=(), takes_handles=True):
    request = Request(
        prompt=Prompt(system="", shared=(), tail="", today=date.min),
        moves=moves or (Move(tokens=100),),
        quotables=(Quotable(handle="S1", text=DEPTH), Quotable(handle="S2", text=QUAY)),
        exits=exits,
        stops=("Question:",),
        takes_handles=takes_handles,
        max_tokens=limit,
    )
    writer = Writer(request)
    writer.write(Decoder(Context(script, prefers), limit, 0, 0, lambda: None))
    return writer


@pytest.mark.parametrize("short", ["v", "Mt", "Prof", "Ltd", "vol", "p"])
def test_no_handle_is_forced_after_an_abbreviation(short):
    sentence = f"The harbour is 14 metres deep by {short}. Alder."
    assert write(sentence, prefers="S1").text == f"{sentence} [S1]"


def test_a_move_ends_before_a_line_of_another_form():
    move = Move(tokens=100, cite=False, lines=r"\d")
    text = write("1. Who? And when?\n\n2. Where?\nNote: it was Ada.\n3. Why?", move).text
    assert text == "1. Who? And when?\n\n2. Where?"


def test_an_uncited_claim_is_held_for_a_handle_and_a_guess_is_not():
    text = write("Its depth is 14 metres.\n\nWhales like it.", prefers="S1").text
    assert text == "Its depth is 14 metres. [S1]\n\nWhales like it."


@pytest.mark.parametrize("choice", ["S1", "S2", "inference"])
def test_the_model_chooses_among_passages_that_fit_equally_and_none(choice):
    assert write("The harbour is metres.", prefers=choice).text.endswith(f"metres. [{choice}]")


@pytest.mark.parametrize(
    "sentence",
    [
        "Der Hafen ist breit. [S2]",
        "According to [S1], it is 14 metres deep.",
        f"{DEPTH} [inference]",
    ],
)
def test_a_sentence_that_the_model_marked_is_left_as_it_is(sentence):
    assert write(f"{sentence} Cod swim.", prefers="S2").text == f"{sentence} Cod swim."


def test_a_handle_that_was_not_shown_counts_for_nothing():
    assert write(f"{DEPTH} [S9]", prefers="S1").text.endswith("[S1]")


def test_a_model_that_takes_no_handles_writes_brackets_only_in_code():
    assert write(f"{DEPTH} [S9]", prefers="S1", takes_handles=False).text == f"{DEPTH} [S1]"
    assert write("```\na[0]\n```", takes_handles=False).text == "```\na[0]\n```"


MARKDOWN = {
    "headings": f"## Step 1. {DEPTH}\n\nWhales like it:\n\n### Why? Nobody knows",
    "nested list": "1. Cod swim.\n   - Eels hide. Rays too.\n\n     Crabs.\n2. **Gulls** nest.",
    "code": f"Run:\n\n```sh\nif true; then\n    echo '{DEPTH}'\n\n    # {DEPTH} {DEPTH}\nfi\n```",
    "code that repeats": "```\n" + "alpha beta gamma delta\n" * 4 + "```\n\nCod swim.",
    "code in a list": f"- ```text\n  {DEPTH}\n  ```\n- Cod swim.",
    "other fences in code": f"````md\n```\n{DEPTH}\n```\n$$\nQuestion: {DEPTH}\n````",
    "formula": "$$\nharbour = 14 metres. deep\n$$\n\n\\[\nharbour = 14 metres\n\\]",
    "table": "| Fish | Habit |\n|:--|--:|\n| Cod | Swims. Bites [S1] |\n| Eel | `a|b` or c \\| d |",
}


@pytest.mark.parametrize("kind", MARKDOWN)
def test_markdown_comes_out_byte_for_byte(kind):
    writer = write(MARKDOWN[kind], Move(tokens=300), prefers="S1")
    assert (writer.text, writer.stop_reason) == (MARKDOWN[kind], "stop")


def test_prose_after_code_is_held_for_a_handle_again():
    code = "```sql\nDO\n$$\nx\n$$;\n```\n\n"
    assert write(code + DEPTH, prefers="S1").text == f"{code}{DEPTH} [S1]"


def test_a_cells_handle_stands_inside_it_and_a_label_gets_none():
    table = (
        "| Harbour | The harbour is 14 metres deep{0} | The harbour is 14 metres deep{0} |\n| a |"
    )
    assert write(table.format(""), prefers="S1").text == table.format(" [S1]")


def test_a_list_number_is_no_sentence():
    text = write("1. Cod swim.\n2. Eels hide.\n3. Rays glide.", Move(tokens=99, sentences=2)).text
    assert text == "1. Cod swim.\n2. Eels hide."


@pytest.mark.parametrize("block", ["```\none\ntwo\nthree\n```", "| Cod | swims | fast |"])
def test_spent_tokens_end_a_post_only_after_its_code_or_row(block):
    assert write(f"{block}\nMore.", Move(tokens=2)).text == block


def test_one_restatement_does_not_end_a_post_but_a_second_does():
    whales, cod = "Blue whales sing long songs.", "Young cod swim far north."
    text = write(f"{whales} {cod} {whales} Eels hide. {cod} Rays glide.").text
    assert text == f"{whales} {cod} {whales} Eels hide."


def test_a_part_keeps_its_lead_unless_it_must_be_new():
    first, second = Move(tokens=9, sentences=1), Move(lead="Risks:", tokens=9)
    assert write("Whales sing. Whales sing.", first, second).text.endswith("Risks: Whales sing.")
    assert (
        write("Whales sing. Whales sing.", first, second.but(only_if_new=True)).text
        == "Whales sing."
    )


@pytest.mark.parametrize("sentence", ["Ask Dr. Who, e.g. today.", "Use v3.12 or a[0] there."])
def test_an_abbreviation_or_a_number_ends_no_sentence(sentence):
    assert write(f"{sentence} More.", Move(tokens=99, sentences=1)).text == sentence


def test_cues_are_left_out_and_leads_are_kept():
    move = Move(cue="Question: Why?\nAnswer:", lead=" Because", tokens=9)
    assert write(" whales sing.", move).text == "Because whales sing."


@pytest.mark.parametrize("more", ["\nQuestion: Why?", " ASK: Why?"])
def test_a_model_that_has_said_its_piece_is_stopped(more):
    assert write(f"Whales sing.{more}", exits=("ASK:",)).text == "Whales sing."


def test_a_lookup_is_the_whole_reply():
    script = "SEARCH: harbour 14 metres\nAnd more."
    assert write(script, exits=("SEARCH:",)).text == "SEARCH: harbour 14 metres"


def test_a_question_to_the_owner_may_run_over_two_sentences():
    line = "ASK: Ships differ. Which is yours?"
    assert write(f"{line}\nMore.", exits=("ASK:",)).text == line


def test_the_way_out_ends_its_move():
    move = Move(choices=(" It is",), way_out=" No idea.", tokens=9)
    assert write("", move, prefers=" No").text == "No idea."


def test_only_a_post_without_one_whole_sentence_is_cut_off():
    assert write("word " * 50, limit=20).stop_reason == "length"
    writer = write("Whales sing." + " word" * 50, limit=20)
    assert (writer.text, writer.stop_reason) == ("Whales sing.", "limit")
    assert write("Whales sing. Cod swim.", Move(tokens=2)).stop_reason == "limit"


def test_a_view_that_says_nothing_is_left_out():
    view = Move(lead="This matters because", tokens=9, only_if_new=True)
    assert write(":\n1. Ships.", view).text == ""


@pytest.mark.parametrize("size", [200, 49_152, 262_147])
def test_the_candidates_are_the_very_best_tokens_of_any_vocabulary(size):
    scores = np.random.default_rng(size).standard_normal(size, np.float32)
    scores[-3:] += 9
    assert best_tokens(scores) == list(np.argsort(-scores, kind="stable")[:40])
