"""Comparing a thread with what an earlier release printed, whose marks looked otherwise."""

import re

from tests.compatibility.harness import differences

TAGS = {"inference": "⟨own⟩", "hypothesis": "⟨guess⟩"}


def thread_differences(then, now, title=""):
    """Each post must have the same words, numbers, marks and caveats, but no longer one legend."""
    return differences(
        with_texts(then, with_todays_marks),
        with_texts(now, lambda post: without_legend(post["text"])),
        title,
    )


def with_todays_marks(post):
    text = without_legend(post["text"])
    text = re.sub(r" \*\((not checked|earlier panel output)\)\*", "", text)
    text = re.sub(r"\*\((rejected by the owner.*?)\)\*", r"⟨\1⟩", text)
    # Release 2 counted the sentences whose citations it had taken away. The report names them.
    text = re.sub(r"\s+Marked as inference, for going beyond .*", "", text)
    for words, label in {(s["text"], s["label"]) for s in post["sentences"]}:
        said = re.escape(words)
        if label in TAGS:
            text = re.sub(rf"{said} \*\({label}\)\*|\*{said}\*†?", f"{words} {TAGS[label]}", text)
        elif label.startswith("flagged"):
            flag = r"(?:⚠|\*\(flagged: .*?\)\*)"
            text = re.sub(rf"({said}(?: \[\d+\])+) {flag}", r"⚠ Doubted: \1", text)
    return text


def without_legend(text):
    """And with the caveats on one line, as release 1 had them."""
    own, _, below = text.partition("\n\n---\n\n")
    # No release had these, and they take nothing away.
    below = re.sub(r"- \w+ objects to .* has not answered: .*\n", "", below)
    caveats = below.partition("**Bear in mind:**\n- ")[2].replace("\n- ", " ")
    return f"{own}\n\n{caveats}" if caveats else own


def with_texts(thread, reword):
    def reworded(post):
        return post and post | {"text": reword(post)}

    posts = list(map(reworded, thread["posts"]))
    return thread | {"posts": posts, "conclusion": reworded(thread["conclusion"])}
