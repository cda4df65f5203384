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
        pieces = re.findall(r"\n+| ?\w+| ?[^\w\s]| ", text)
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
    """Likes the next token of its script best, then ending, then the words that it prefers."""

    size = 10_000

    def __init__(self, script, prefers):
        self.vocabulary, self.tokens, self._offered = Words(), [], None
        self._script = self.vocabulary.tokens(script)
        self._prefers = self.vocabulary.tokens(prefers)

    def logits(self):
        scores = np.zeros(200, np.float32)
        scores[self._prefers], scores[END] = 1, 2
        self._offered = self._script[:1]
        scores[self._offered] = 3
        return scores

    def push(self, tokens):
        if tokens[:1] == self._offered:
            del self._script[:1]
        self._offered = None
        self.tokens += tokens


def write(script, *moves, prefers=' "', limit=500, exits=(), takes_handles=True):
    request = Request(
        prompt=Prompt(system="", shared=(), tail="", today=date.min),
        moves=moves or (Move(tokens=100),),
        quotables=(Quotable(handle="S1", text=DEPTH), Quotable(handle="S2", text=QUAY)),
        exits=exits,
        takes_handles=takes_handles,
        max_tokens=limit,
    )
    writer = Writer(request)
    writer.write(Decoder(Context(script, prefers), limit, 0, 0, lambda _: None))
    return writer


def test_a_claim_gets_a_real_quotation_and_a_guess_gets_none():
    text = write("Its depth is 14 metres.\n\nWhales like it.").text
    assert text == f'Its depth is 14 metres. [S1 "{DEPTH}"]\n\nWhales like it.'


def test_the_model_chooses_among_sentences_that_fit_equally():
    assert write("The harbour is metres.", prefers=' " 90').text.endswith(f'[S2 "{QUAY}"]')


def test_the_model_may_say_that_no_sentence_fits():
    assert write("Its depth is 14 metres.", prefers=" no").text == "Its depth is 14 metres."


def test_a_handle_that_was_not_shown_is_never_written():
    text = write("Its depth is 14 metres. [", takes_handles=False).text
    assert text == f'Its depth is 14 metres. [S1 "{DEPTH}"]'


def test_a_translation_is_cited_by_the_handle_that_the_model_names():
    assert write("Der Hafen ist breit. [S2").text == f'Der Hafen ist breit. [S2 "{QUAY}"]'


def test_a_handle_in_mid_sentence_moves_to_its_end():
    text = write("According to [S1, it is 14 metres deep.").text
    assert text == f'According to the source, it is 14 metres deep. [S1 "{DEPTH}"]'


def test_one_restatement_does_not_end_a_post_but_a_second_does():
    text = write("Whales sing. Cod swim. Whales sing. Eels hide. Cod swim. Rays glide.").text
    assert text == "Whales sing. Cod swim. Whales sing. Eels hide."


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
