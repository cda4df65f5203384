import json
import subprocess
import sys

import pypandoc
import pytest

import moot as package
from moot.auditing import audit as auditing
from moot.grounding.documents.reading import Document, read_file
from tests.support.pdf import pdf
from tests.support.review import moot
from tests.support.web import LOOPBACK, Page, article

DEEP = "The harbour at Port Alder is 14 metres deep."
DREDGED = "It was built in 1874 and dredged in 1998."


@pytest.fixture
def page(server):
    return server.serve("/port", article("Port Alder", "Gulls nest on the quay.", DEEP, DREDGED))


def audited(tmp_path, text, *options, name="report.md"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return moot("audit", str(tmp_path / name), "--allow-host", LOOPBACK, *options)


def verdicts(outcome):
    return [row["verdict"] for row in json.loads(outcome.out)]


def test_each_sentence_gets_a_verdict_and_each_source_is_read_once(tmp_path, server, page):
    closed = server.serve("/closed", Page(status=403))
    text = (
        f"Port Alder's harbour is 14 metres deep.[1] The harbour is 41 metres deep.[1] "
        f"Ferries are late.[2] It is pretty.\n\n[1] {page}\n[2] {closed}"
    )

    outcome = audited(tmp_path, text, "--json")

    good, wrong, unread, uncited = json.loads(outcome.out)
    assert verdicts(outcome) == ["supported", "unsupported", "unread", "uncited"]
    assert (good["urls"], good["quote"], outcome.status) == ([page], DEEP, 3)
    assert (wrong["quote"], wrong["reason"]) == (DEEP, "the passage says 14, not 41")
    assert "refused" in unread["reason"]
    assert (uncited["urls"], uncited["score"]) == ([], None)
    assert [request.path for request in server.requests].count("/port") == 1


def test_a_quotation_from_a_scan_or_a_half_read_file_says_so(tmp_path, server, monkeypatch):
    (tmp_path / "scan.md").write_text(DEEP)
    document = read_file(str(tmp_path / "scan.md")).but(unread=("Page 2 was not read.",))
    excerpts = [excerpt.but(place="read by OCR") for excerpt in document.excerpts("s")]
    monkeypatch.setattr(Document, "excerpts", lambda _, name: [excerpts[0].but(source=name)])
    monkeypatch.setattr("moot.auditing.reading.read_file", lambda _: document)
    text = f"{DEEP} [the scan](scan.md)"

    (row,) = json.loads(audited(tmp_path, text, "--json").out)

    assert (row["verdict"], row["cautions"]) == ("supported", ["read by OCR", *document.unread])
    assert "Caution: read by OCR" in audited(tmp_path, text).out


@pytest.mark.parametrize(("status", "exit_status"), [(403, 0), (404, 3)])
def test_only_a_source_that_does_not_exist_counts_against(tmp_path, server, status, exit_status):
    outcome = audited(tmp_path, f"{DEEP} {server.serve('/x', Page(status=status))}", "--json")
    assert (verdicts(outcome), outcome.status) == (["unread"], exit_status)


def test_what_one_source_lacks_may_be_in_an_unread_one(tmp_path, server, page):
    closed = server.serve("/closed", Page(status=403))
    text = f"{DEEP} {page} {closed}\n\nFerries leave the harbour hourly. {page} {closed}"
    assert verdicts(audited(tmp_path, text, "--json")) == ["supported", "unread"]


def test_a_private_host_is_contacted_only_if_named(tmp_path, server, page):
    (tmp_path / "report.md").write_text(f"{DEEP} {page}")
    outcome = moot("audit", str(tmp_path / "report.md"))
    assert outcome.out.startswith("unread") and "--allow-host" in outcome.err
    assert server.requests == []


def test_only_files_in_the_texts_own_folder_are_read(tmp_path, server):
    (tmp_path / "in").mkdir()
    for path in (tmp_path / "in" / "port guide.md", tmp_path / "private.md"):
        path.write_text(DEEP)
    links = ("port%20guide.md", "../private.md", f"file://{tmp_path}/private.md")
    text = "\n\n".join(f"{DEEP} [source]({link})" for link in links)
    assert verdicts(audited(tmp_path / "in", text, "--json")) == ["supported", "unread", "unread"]


@pytest.mark.parametrize("kind", ["docx", "odt", "html", "rst"])
def test_footnotes_of_other_formats_stay_with_their_sentences(tmp_path, page, kind):
    path = tmp_path / f"report.{kind}"
    markdown = f"It is pretty. {DEEP}[^1] It is calm.\n\n[^1]: <{page}>"
    pypandoc.convert_text(markdown, kind, "gfm", outputfile=path)
    outcome = moot("audit", str(path), "--allow-host", LOOPBACK, "--json")
    assert verdicts(outcome) == ["uncited", "supported", "uncited"]


def test_a_pdf_with_numbered_references(tmp_path, page):
    data = pdf([f"{DEEP} [1]"], [f"[1] {page}"])
    assert verdicts(audited(tmp_path, data, "--json", name="report.pdf")) == ["supported"]


@pytest.mark.parametrize("name", ["report.txt", "report.pdf"])
@pytest.mark.parametrize("cut", ["port-", "guide/", "dep"])
def test_an_address_that_is_wrapped_is_read_whole(tmp_path, server, name, cut):
    url = server.serve("/port-guide/depths/all.html", article("Port Alder", DEEP))
    lines = [
        f"    {DEEP} [1]",
        "References",
        *f"[1] Guide. {url}".replace(cut, f"{cut}|").split("|"),
    ]
    data = pdf(lines) if name.endswith("pdf") else "\n".join(lines)
    (row,) = json.loads(audited(tmp_path, data, "--json", name=name).out)
    assert (row["verdict"], row["urls"]) == ("supported", [url])


def test_the_report_shows_the_quotation_in_its_page_and_keeps_text_as_text(tmp_path, server):
    page = server.serve("/port", article("Port", f"{DEEP} Mind the &lt;script&gt; tag."))
    outcome = audited(tmp_path, f"{DEEP} {page}\n\nA `<img src=x>` is \\<b\\>bold.")

    html = (tmp_path / outcome.err.split("Report: ")[1].strip()).read_text()

    assert f"<mark>{DEEP}</mark> Mind the &lt;script&gt; tag." in html
    assert 'href="#s1"' in html and 'id="s1"' in html
    assert "<img src=x>" not in html and "<b>bold" not in html


@pytest.mark.parametrize(
    ("content", "says"),
    [(b"", "no sentence"), (b"\0\1\2" * 99, "Could not read"), (b"It is deep. " * 50_000, "Split")],
    ids=["empty", "binary", "long"],
)
def test_what_cannot_be_audited_is_refused(tmp_path, content, says):
    outcome = audited(tmp_path, content)
    assert (outcome.status, outcome.out) == (2, "") and says in outcome.err


def test_too_many_sources_are_refused_before_any_is_read(tmp_path, server, monkeypatch):
    monkeypatch.setattr(auditing, "MOST_SOURCES", 1)
    outcome = audited(tmp_path, f"{DEEP} {server.url('/a')} {server.url('/b')}")
    assert (outcome.status, server.requests) == (2, [])


def test_python_gives_the_same_rows(tmp_path, page):
    rows = json.loads(audited(tmp_path, f"{DEEP} {page}", "--json").out)
    found = package.audit(tmp_path / "report.md", allow_hosts=LOOPBACK)
    assert [sentence.model_dump() for sentence in found] == rows


def test_it_needs_no_chat_model_and_no_ray(tmp_path, page):
    (tmp_path / "report.md").write_text(f"{DEEP} {page}")
    program = (
        f"import sys, moot; (row,) = moot.audit('report.md', allow_hosts='{LOOPBACK}');"
        "print(row.verdict, {'ray', 'llama_cpp'} & sys.modules.keys())"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert done.stdout == b"supported set()\n"
