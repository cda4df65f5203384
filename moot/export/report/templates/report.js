// Evidence opens by `:target`, so it works in previewers that run no script. This adds comfort:
// the open sentence stays marked, and closing keeps the reader's place.
"use strict";

function openEvidence() {
  return document.querySelector(".evidence:target");
}

function sentenceOf(evidence) {
  return document.querySelector(`.sentence[href="#${evidence.id}"]`);
}

function markOpenSentence() {
  document.querySelector(".sentence[aria-current]")?.removeAttribute("aria-current");
  const evidence = openEvidence();
  if (!evidence) return;
  sentenceOf(evidence).setAttribute("aria-current", "true");
  evidence.querySelector("mark")?.scrollIntoView({ block: "nearest" });
}

function closeEvidence() {
  const evidence = openEvidence();
  if (!evidence) return;
  // No element has this id, so nothing scrolls.
  location.replace("#closed");
  sentenceOf(evidence).focus({ preventScroll: true });
}

// Paper cannot be unfolded.
function unfoldForPrinting() {
  const folded = document.querySelectorAll("#sources details:not([open])");
  const setOpen = (open) => folded.forEach((details) => (details.open = open));
  setOpen(true);
  addEventListener("afterprint", () => setOpen(false), { once: true });
}

addEventListener("beforeprint", unfoldForPrinting);
addEventListener("hashchange", markOpenSentence);
addEventListener("load", markOpenSentence);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeEvidence();
});
document.addEventListener("click", (event) => {
  if (event.target.closest(".close, .sentence[aria-current]")) {
    event.preventDefault();
    closeEvidence();
  } else if (!event.target.closest(".evidence, a, summary") && getSelection().isCollapsed) {
    closeEvidence();
  }
});
