import contextlib
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.errors import MootError
from moot.text.decoding import decode

WESTERN = "The café in Köln charges €4 – “reasonable”.\nNo cards.\n"
RUSSIAN = "Котёл обслуживают каждую весну, и мастер приходит без опозданий.\n"
CHINESE = "锅炉每年春天保养一次，师傅总是准时到达。\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_western_text_reads_the_same_however_it_was_saved(encoding, line_end):
    assert decode(WESTERN.replace("\n", line_end).encode(encoding)) == WESTERN


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Café", "cp1252"),
        ("Rent is £950 a month.", "cp1252"),
        ("naïve approach — too slow", "cp1252"),
        ("Réunion à 10h, salle B.", "cp1252"),
        ("Perché è così?", "cp1252"),
        ("日本語", "cp932"),
        ("# メモ\n\n①牛乳を買う", "cp932"),
        ("WAL モードは NFS で使えない。", "cp932"),
        (CHINESE, "utf-16"),
        ("Die Größe der Räume überrascht.", "cp1252"),
        ("Zażółć gęślą jaźń, mówił żółw do gęsi.", "cp1250"),
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "utf-16-le"),
        (CHINESE, "gb18030"),
    ],
)
def test_an_unlabelled_encoding_is_recognised(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("řeka", "iso-8859-2", "ISO-8859-2"),
        ("日本語", "iso-2022-jp", "iso-2022-jp"),
        (WESTERN, "cp1252", "iso-8859-1"),
        (WESTERN, "utf-8", "iso-8859-1"),
        ("①～", "cp932", "Shift_JIS"),
        (WESTERN, "utf-16", "iso-8859-1"),
        ("even", "ascii", "utf-16"),
        (WESTERN, "cp1252", "no-such-charset"),
        ("plain", "ascii", "base64"),
    ],
)
def test_a_label_is_followed_unless_the_bytes_show_it_wrong(text, encoding, label):
    assert decode(text.encode(encoding), label) == text


def test_utf8_cut_off_inside_a_character_loses_only_that_character():
    assert decode(CHINESE.strip().encode()[:-1]) == CHINESE.strip()[:-1] + "\ufffd"


def test_a_stray_byte_in_labelled_utf8_costs_one_character():
    assert decode(WESTERN.encode() + b"\xe9 x", "utf-8") == WESTERN + "\ufffd x"


def test_an_accent_far_into_a_file_decides_its_encoding():
    assert decode(("word " * 100_000 + "Köln").encode()).endswith(" Köln")


def test_the_colours_of_pasted_terminal_output_are_dropped():
    assert decode(b"\x1b[1;32mpassed\x1b[0m") == "passed"


def test_an_empty_file_is_empty_text():
    assert decode(b"") == ""


@pytest.mark.parametrize(
    "data",
    [random.Random(0).randbytes(4000), b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))],
    ids=["random", "png"],
)
def test_binary_data_is_refused(data):
    with pytest.raises(MootError, match="binary"):
        decode(data)


@settings(deadline=None)
@given(st.binary(max_size=60))
def test_any_bytes_give_clean_text_or_a_refusal(data):
    with contextlib.suppress(MootError):
        assert not {"\r", "\0", "\x1b"} & set(decode(data))
