"""What to search for, and in which kind of service, judging by the words of a question."""

import re
import unicodedata
from collections import Counter
from math import log10
from typing import Literal

from moot.text.language import word_frequencies
from moot.text.words import STOPWORDS

Topic = Literal["research", "computing and physics", "medicine", "programming"]

_URL = re.compile(r"https?://\S+|\S+@\S+\.\w+", re.IGNORECASE)
_UNSPACED = "\u3400-\u9fff\u3040-\u30ff"
# Indic and Thai vowel signs are no word characters to `re`.
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0900-\u0963\u0966-\u0e7f])"
_TERM = re.compile(
    rf"[\u3400-\u9fff]+|[\u30a1-\u30fc]+|{_LETTER}+(?:[-.]{_LETTER}+)*(?:\+\+|#(?!\w))?"
)
_CLITIC = re.compile(r"\b\w+n['’]t\b|['’](?:s|re|ve|d|ll|m)\b|\b(?:[cdjlmnst]|qu)['’]", re.I)
_CHINESE_FRAME = re.compile(
    "为什么|什么时候|什么|怎么样|怎么|怎样|如何|多少|哪[些个里一年]?|是否|请问|应该|可以"
    "|(?<!目)的|[是吗呢了谁]|(?<!共)和(?!平)"
)
_FRAME_WORDS = """
    actually anyone anything argue best better between compare compared comparison consider
    currently describe difference differences evidence exactly explain find get give good help
    instead just know known like look main make mean need own please pros cons really recommend
    say says should show someone still suggest summarise summarize tell thing things think
    today use used using versus vs want way whether worth
    gibt viel viele weshalb wieso welchem welchen wofür woher combien comment pourquoi quand
    quelles quels quoi cómo cuál cuáles cuándo cuánta cuántas cuánto cuántos dónde quién qual
    quale quali quando quanti quanto perché quais quem onde hoeveel waarom wanneer welke
    какая какие какой какое когда кто почему сколько где
"""
_FRAME = frozenset(_FRAME_WORDS.split())
_MOST_TERMS = 6
_COMMON = 1.2e-3
"""In any language, a word more frequent than this is a function word."""

_SIGNS: dict[Topic, str] = {
    "research": r"stud(y|ies)|research\w*|papers?|evidence|literature|meta-analys\w+|trials?"
    r"|experiment\w*|empirical\w*|peer.review\w*|scien\w+|effects? of|effective\w*|hypothes\w+"
    r"|theor(y|ies)|correlat\w+|doi|studien?|forschung|études?|estudios?|研究|论文",
    "computing and physics": r"arxiv|preprints?|algorithms?|neural|transformers?|llms?"
    r"|(language|diffusion|embedding) models?|(machine|deep|reinforcement) learning|fine-?tun\w+"
    r"|quanti[sz]\w+|speculative decoding|retrieval|hallucinat\w+|multi-agent|theorems?"
    r"|conjectures?|quantum|cosmolog\w+|galax\w+|black holes?|dark (matter|energy)|physics"
    r"|superconduct\w+|cryptograph\w+|exoplanets?|neutrinos?",
    "medicine": r"medic\w+|medizin\w*|clinical\w*|patients?|diseases?|drugs?|dos(e|es|age)"
    r"|therap\w+|treat(s|ing|ments?)|symptoms?|cancers?|tumou?rs?|vaccin\w+|infecti\w+|virus\w*"
    r"|bacteri\w+|antibiotic\w*|genes?|genom\w+|genetic\w*|proteins?|enzymes?|crispr|diabet\w+"
    r"|blood|cardi[oa]\w+|heart|cholesterol|statins?|diets?|fasting|nutrition\w*|vitamins?"
    r"|supplements?|sleep|insomnia|depression|anxiety|dementia|alzheimer\w*|health|mortality"
    r"|obesity|pregnan\w+|surgery|side effects?|cognit\w+|muscles?|\w{3,}(itis|emia|pathy)"
    r"|krankheit\w*|maladies?|enfermedad\w*",
    "programming": r"python|javascript|typescript|java|rust|golang|kotlin|php|ruby|c\+\+|c#|bash"
    r"|\w*sql\w*|postgres|redis|mongodb|git|docker\w*|kubernetes|linux|systemd|nginx|css|html"
    r"|json|yaml|regex\w*|apis?|compilers?|asyncio|django|flask|react|node\.js|npm|pip|numpy"
    r"|pandas|pytorch|databases?|programming|source code|stack trace|segfault|mutex|unit tests?"
    r"|(?-i:[A-Z]\w+(Error|Exception))|\w+\(\)",
}
_PATTERNS = {
    topic: re.compile(rf"(?<![a-z])(?:{signs})(?![a-z])", re.IGNORECASE)
    for topic, signs in _SIGNS.items()
}


def topics_of(question: str) -> set[Topic]:
    prose = _URL.sub(" ", question)
    return {topic for topic, pattern in _PATTERNS.items() if pattern.search(prose)}


def keyword_queries(question: str, language: str) -> list[tuple[str, ...]]:
    """The most telling words, then fewer, for services that want every word to match."""
    prose = _CLITIC.sub(" ", _URL.sub(" ", unicodedata.normalize("NFKC", question)))
    if language == "zh":
        prose = _CHINESE_FRAME.sub(" ", prose)
    frequencies = word_frequencies(language)
    spellings: dict[str, str] = {}
    weights: dict[str, float] = {}
    counts = Counter(term.casefold() for term in _TERM.findall(prose))
    for match in _TERM.finditer(prose):
        term, key = match[0], match[0].casefold()
        frequency = frequencies.get(key, 1e-6)
        opens_sentence = prose[: match.start()].rstrip(' \n\t¿¡"“(*-')[-1:] in (
            "",
            ".",
            "?",
            "!",
            ":",
        )
        is_name = not prose.isupper() and (
            term[1:] != term[1:].lower()
            or (term[0].isupper() and not opens_sentence and term != "I")
        )
        is_filler = key in STOPWORDS or key in _FRAME or (frequency > _COMMON and key.isalpha())
        if key not in weights and (is_name or not is_filler) and len(term) <= 60:
            spellings[key] = term
            weights[key] = -log10(frequency) + 1.5 * is_name + 0.7 * min(counts[key] - 1, 3)
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)
    sizes = sorted({min(size, len(ranked)) for size in (_MOST_TERMS, 3, 2)} - {0}, reverse=True)
    return [tuple(spellings[key] for key in weights if key in ranked[:size]) for size in sizes]
