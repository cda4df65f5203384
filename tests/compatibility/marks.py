"""Comparing a thread with what release 1 printed, which had a bracketed label for each mark."""

import re

from tests.compatibility.harness import differences


def thread_differences(then, now, title=""):
    bare = with_texts(now, lambda post: without_legend(post["text"]))
    # On release 1 itself, the labels are still there.
    is_labelled = not differences(then, now, title)
    return [] if is_labelled else differences(with_texts(then, with_quiet_marks), bare, title)


def with_quiet_marks(post):
    """Release 1's `text` with the same words and numbers, and a mark for each bracketed label."""
    text = post["text"]
    for sentence in post["sentences"]:
        words, label = sentence["text"], sentence["label"]
        if label in ("inference", "hypothesis"):
            text = text.replace(
                f"{words} *({label})*", f"*{words}*" + "†" * (label == "hypothesis")
            )
    text = re.sub(r" \*\((not checked|earlier panel output)\)\*", "", text)
    return re.sub(r"\*\(flagged: .*?\)\*", "⚠", text)


def without_legend(text):
    """And with the caveats on one line."""
    own, _, below = text.partition("\n\n---\n\n")
    caveats = below.partition("**Bear in mind:**\n- ")[2].replace("\n- ", " ")
    return f"{own}\n\n{caveats}" if caveats else own


def with_texts(thread, reword):
    def reworded(post):
        return post and post | {"text": reword(post)}

    posts = list(map(reworded, thread["posts"]))
    return thread | {"posts": posts, "conclusion": reworded(thread["conclusion"])}
