"""Notes as Obsidian keeps them, and as people save them."""

import json
import os

import pytest

from tests.support.documents import mail

NOTE = "---\ntitle: Heating\n---\n# Café\n\nThe boiler cost €900 – “a bargain”,\nsaid Zoë.\n"
PDF_WITH_TEXT_ON_PAGE_TWO = """%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R 4 0 R]/Count 2/MediaBox[0 0 300 300]>> endobj
3 0 obj <</Type/Page/Parent 2 0 R>> endobj
4 0 obj <</Type/Page/Parent 2 0 R/Contents 5 0 R/Resources<</Font<</F 6 0 R>>>>>> endobj
5 0 obj <</Length 45>> stream
BT /F 9 Tf 20 150 Td (Bleed the boiler.)Tj ET
endstream endobj
6 0 obj <</Type/Font/Subtype/Type1/BaseFont/Helvetica>> endobj
trailer <</Root 1 0 R>>
"""


def test_a_pdf_is_searched_and_cited_by_page(vault):
    vault.write("Manual.PDF", PDF_WITH_TEXT_ON_PAGE_TWO)
    [hit] = vault.search("boiler")
    assert (hit.title, hit.excerpt.page, hit.excerpt.text) == ("Manual", 2, "Bleed the boiler.")


def test_a_note_is_found_by_its_name_title_aliases_and_tags(vault):
    front = "title: Warmth\naliases: [Furnace, Old Betsy]\ntags: [house]"
    vault.write("Boiler.md", f"---\n{front}\n---\nServiced in March by [[Jo Smith|the plumber]].")
    for query in ("boiler", "warmth", "betsy", "house", "plumber"):
        [hit] = vault.search(query)
        assert (hit.title, hit.excerpt.text) == ("Warmth", "Serviced in March by the plumber.")


@pytest.mark.parametrize(
    ("front", "date"),
    [
        ("moot_thread: ab12\ndate: 2025-03-04", "2025-03-04"),
        ("moot_thread: ab12\ndate: '2025-03-04'\nbroken: [", "2025-03-04"),
        ("moot_thread: ab12", "an unknown date"),
        ("date: 2025-03-04", None),
    ],
)
def test_a_filed_conclusion_is_labelled_as_panel_output(vault, front, date):
    vault.write("a.md", f"---\n{front}\n---\nA boiler.")
    assert [hit.panel_output_of for hit in vault.search("boiler")] == [date]


def test_hidden_files_and_litter_are_left_out_silently(vault):
    for path in (".obsidian/a.md", ".trash/a.md", "x/._a.md", "~$a.docx", "Thumbs.db", "a.txt"):
        vault.write(path, "A boiler.")
    assert vault.refresh() == vault.index.unread([vault.folder]) == []
    assert vault.paths("boiler") == ["a.txt"]


@pytest.mark.parametrize(
    "name",
    [
        "a.sync-conflict-20250102-030405-ABCDEFG.md",
        "a (Jo's conflicted copy 2025-01-02).md",
        "a (Conflicted copy laptop 202501020304).md",
    ],
)
def test_a_sync_conflict_is_skipped_by_name(vault, name):
    vault.write("Conflict resolution.md", "A boiler.")
    vault.write(name, "A boiler.")
    [warning] = vault.refresh()
    assert name in warning
    assert vault.paths("boiler") == ["Conflict resolution.md"]


@pytest.mark.parametrize(
    "rule", ["hr", "Work/HR", "./work/hr/", "Work\\HR", "H?", "{vault}/Work/HR"]
)
def test_an_excluded_folder_leaves_the_index_and_no_link_brings_it_back(vault, rule):
    secret = vault.write("Work/HR/pay/a.md", "A boiler.")
    vault.write("Work/HRM/a.md", "A boiler.")
    (vault.folder / "link.md").symlink_to(secret)
    (vault.folder / "shortcut").symlink_to(secret.parent)
    assert len(vault.paths("boiler")) == 2
    vault.configure(excluded_folders=(rule.format(vault=vault.folder),))
    assert vault.paths("boiler") == ["Work/HRM/a.md"]


@pytest.mark.parametrize("root", ["", "Vault", "Vault/Sub"])
@pytest.mark.parametrize(
    ("config", "rules"),
    [
        (".obsidian/app.json", json.dumps({"userIgnoreFilters": ["Sub/Old/", "/draft\\d/"]})),
        ("logseq/config.edn", '{;; :hidden ["/Sub"]\n :hidden ["/Sub/Old/" "Sub/draft1.md"]}'),
    ],
)
def test_a_vaults_own_exclusions_hold_wherever_the_root_is(vault, root, config, rules):
    vault.write(f"Vault/{config}", rules)
    for path in ("Sub/Old/a.md", "Sub/draft1.md", "Sub/Older/a.md", "logseq/bak/a.md"):
        vault.write(f"Vault/{path}", "A boiler.")
    vault.folder /= root
    assert [hit.folder / hit.path for hit in vault.search("boiler")] == [
        vault.index_directory.parent / "vault/Vault/Sub/Older/a.md"
    ]


def test_a_link_into_another_vault_keeps_to_its_exclusions(vault, tmp_path):
    vault.write("../other/.obsidian/app.json", '{"userIgnoreFilters": ["Sub/Old"]}')
    for path in ("Old/a.md", "b.md"):
        vault.write(f"../other/Sub/{path}", "A boiler.")
    (vault.folder / "link").symlink_to(tmp_path / "other/Sub")
    assert vault.paths("boiler") == ["link/b.md"]


@pytest.mark.parametrize(
    ("rule", "root"), [("Work/HR", "Work"), ("HR", "Work/HR"), ("Work", "Work/HR/2026")]
)
def test_an_excluded_folder_stays_so_when_the_root_lies_deeper(vault, rule, root):
    vault.write(".obsidian/app.json", "{}")
    vault.write("Work/HR/2026/a.md", "A boiler.")
    vault.configure(excluded_folders=(rule,))
    vault.folder /= root
    assert vault.paths("boiler") == []
    assert ("is excluded" in "".join(vault.refresh())) == (root != "Work")


def test_a_vault_whose_exclusions_cannot_be_read_is_left_out_and_named(vault):
    vault.write("Vault/.obsidian/app.json", '{"userIgnoreFilters": ["Old/"')
    vault.write("Vault/Old/a.md", "A boiler.")
    vault.write("b.md", "A boiler.")
    assert vault.paths("boiler") == ["b.md"]
    [(folder, why)] = vault.index.unread([vault.folder])
    assert folder == vault.folder / "Vault" and ".obsidian/app.json" in why


KEY = f"-----BEGIN OPENSSH PRIVATE KEY-----\n{'b3Bl' * 16}\n-----END OPENSSH PRIVATE KEY-----"
SECRETS = {
    "credentials.json": '{"user": "boiler"}',
    "app/secrets.prod.yaml": "user: boiler",
    "secrets/db.toml": "user = 'boiler'",
    "Passwords.md": "boiler: swordfish",
    "compose.yml": "boiler:\n  DB_PASSWORD: swordfish",
    "export.csv": "name,login_password\nboiler,swordfish\n",
    "server.md": f"The boiler's key:\n\n{KEY}",
    "key.txt": f"boiler\n{KEY}",
    "deploy.sh": f"TOKEN=ghp_{'aB3' * 12} ./boiler",
}
NO_SECRETS = {
    "Secrets of the boiler.md": "Change the boiler's password: often.",
    "secrets.html": "<p>A boiler's key opens with -----BEGIN PRIVATE KEY-----.</p>",
    "settings.yaml": "boiler:\n  password: ${PASSWORD}\n  max_tokens: 4096\n  token: null",
}


def test_credentials_are_left_out_and_listed_unless_the_owner_wants_them(vault):
    for path, content in (SECRETS | NO_SECRETS).items():
        vault.write(path, content)
    assert vault.paths("boiler") == sorted(NO_SECRETS)
    assert b"swordfish" not in (vault.index_directory / "data.mdb").read_bytes()
    unread = dict(vault.index.unread([vault.folder]))
    assert unread.keys() == {vault.folder / path for path in SECRETS}
    assert all("passwords or keys" in why for why in unread.values())
    vault.configure(skip_secrets=False)
    assert set(vault.paths("boiler")) == {*SECRETS, *NO_SECRETS}


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("a.org", "#+FILETAGS: :house:private:\n\nA boiler."),
        ("a.org", "* Heating   :private:\nA boiler."),
        ("a.rst", ":tags: house, private\n\nA boiler."),
        ("a.txt", '+++\ntags = ["private"]\n+++\nA boiler.'),
        ("a.html", "<p>A boiler. #private</p>"),
        ("a.md", "A boiler. #[[Top Secret]]"),
        ("a.md", "tags:: [[top secret]]\n\n- A boiler."),
    ],
)
def test_an_excluded_tag_holds_in_other_formats_and_with_spaces(vault, name, note):
    vault.configure(excluded_tags=("private", "top secret"))
    vault.write(name, note)
    assert vault.paths("boiler") == vault.refresh() == []


@pytest.mark.parametrize(
    "note",
    [
        "---\ntags: [house, Private]\n---\nA boiler.",
        "---\nTags:\n  - private/health\n---\nA boiler.",
        "---\ntags: house, private\n---\nA boiler.",
        "---\ntags: #private\n---\nA boiler.",
        "---\ntags: [private\n---\nA boiler.",
        "---\ntitle: a: b\ntags:\n- house\n- private\n---\nA boiler.",
        "---\ntags: private\n\nA boiler.",
        "---\ntags:\xa0private\ntitle:\xa0a\n---\nA boiler.",
        "tags:: house, private\n\n- A boiler.",
        "- A boiler.\n  tags:: [[house]] [[Private]]",
        "A boiler. [tags:: private]",
        "A boiler. #[[private]]",
        "Title: Heating\nTags: house, private\n\nA boiler.",
        '+++\ntags = [\n  "house",\n  "private",\n]\n+++\nA boiler.',
        '+++\n[taxonomies]\ntags = ["private"]\n+++\nA boiler.',
        '+++\ntitle = a\ntags = [\n"private"\n]\n+++\nA boiler.',
        '+++\ntags = ["private"]\n\nA boiler.',
        '{\n\t"tags": ["private"]\n}\nA boiler.',
        "---\nkeywords: [private]\n---\nA boiler.",
        "A boiler. #private",
        "A boiler. %% #private %%",
    ],
)
def test_a_note_with_an_excluded_tag_is_never_stored(vault, note):
    vault.configure(excluded_tags=("#private",))
    vault.write("a.md", note)
    assert vault.paths("boiler") == []
    assert b"boiler" not in (vault.index_directory / "data.mdb").read_bytes()


def test_what_only_resembles_an_excluded_tag_excludes_nothing(vault):
    vault.configure(excluded_tags=("private",))
    vault.write("a.md", "A private boiler, #privateer, `#private`, [[#private]], [x](#private).")
    assert vault.paths("boiler") == ["a.md"]


def test_excluding_a_tag_removes_notes_that_were_indexed_before(vault):
    vault.write("a.md", "A boiler. #private")
    assert vault.paths("boiler") == ["a.md"]
    vault.configure(excluded_tags=("private",))
    assert vault.paths("boiler") == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", NOTE.encode("utf-16")),
        ("a.md", NOTE.encode("utf-16-le")),
        ("a.md", NOTE.encode("cp1252")),
        ("a.md", NOTE.encode("utf-8-sig")),
        ("a.md", NOTE.replace("\n", "\r\n")),
        ("a.md", NOTE.replace("title: Heating", "title: Heating\ndate: 2025-99-99\nx: [")),
        ("A.MD", NOTE),
        ("Mes idées/été 2025 (1).md", NOTE),
        ("/".join(["long" * 50] * 3) + ".md", NOTE),
    ],
    ids=["utf-16", "no-bom", "cp1252", "bom", "crlf", "bad-yaml", "capitals", "accents", "long"],
)
def test_a_note_gives_the_same_passage_however_it_was_saved(vault, name, content):
    vault.write(name, content)
    [hit] = vault.search("boiler")
    assert (hit.path, hit.title, hit.excerpt.heading) == (name, "Heating", "Café")
    assert hit.excerpt.text == "The boiler cost €900 – “a bargain”, said Zoë."


def test_bad_files_are_named_at_every_refresh_and_stop_nothing(vault):
    vault.configure(largest_note_mb=0.01)
    vault.write("good.md", "A boiler.")
    vault.write("empty.md", "")
    vault.write("binary.md", bytes(range(256)) * 8)
    vault.write("huge.md", "A boiler. " * 2000)
    vault.write("torn.pdf", b"%PDF-1.7\nnothing more")
    vault.write("typo.md", "---\ntitle: [\n---\nA roof.")
    os.mkfifo(vault.folder / "pipe.md")
    for link, target in {"loop": ".", "up": "..", "self.md": "self.md", "dead.md": "no"}.items():
        (vault.folder / link).symlink_to(target)
    warnings = vault.refresh()
    named = {warning.removeprefix(f"{vault.folder}/").partition(":")[0] for warning in warnings}
    assert named == {
        *("binary.md", "huge.md", "torn.pdf", "typo.md"),
        *("pipe.md", "loop", "up", "self.md", "dead.md"),
    }
    assert vault.refresh() == warnings
    assert vault.paths("boiler") == ["good.md"]


def test_every_file_that_a_search_misses_is_listed_with_its_reason(vault):
    vault.configure(excluded_tags=("private",), excluded_folders=("HR",))
    for path in ("good.md", "talk.mp3", "HR/talk.mp3", "a_conflict-20250102.md"):
        vault.write(path, "A boiler.")
    vault.write("secret.txt", "A boiler. #private")
    vault.write("torn.docx", b"PK\x03\x04")
    vault.write("offer.eml", bytes(mail("Offer", "A boiler.", {"offer.bin": bytes(range(256))})))
    assert any("talk.mp3" in warning for warning in vault.refresh())
    assert [(file.name, why) for file, why in vault.index.unread([vault.folder])] == [
        ("a_conflict-20250102.md", "It is a copy left by a sync conflict."),
        ("offer.eml", "Its attachment offer.bin was not read. It holds binary data, not text."),
        ("talk.mp3", "moot does not search .mp3 files."),
        ("torn.docx", "It is damaged or incomplete."),
    ]
    assert vault.paths("boiler") == ["good.md", "offer.eml"]


@pytest.mark.parametrize(
    "question", ["What did I do on May 14, 2025?", "Was habe ich am 14. Mai 2025 gemacht?"]
)
def test_a_day_is_found_however_the_question_writes_it(vault, question):
    for day in ("2025-01-14", "2025-05-13", "2025-05-14", "2025-07-14"):
        vault.write(f"{day}.md", "Gardening.")
    assert vault.search(question)[0].date == "2025-05-14"


def test_a_note_of_two_megabytes_on_one_line_is_read_to_its_end(vault):
    vault.write("a.md", "The boiler (no. 3) is fine: it runs! " * 52_000 + "A zebra.")
    assert vault.paths("zebra") == ["a.md"]


def test_a_linked_folder_is_read_once(vault, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "a.md").write_text("A boiler.")
    for link in ("first", "second"):
        (vault.folder / link).symlink_to(tmp_path / "elsewhere")
    assert vault.paths("boiler") == ["first/a.md"]
