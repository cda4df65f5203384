"""Which specialist services suit a query, judging by its words."""

import re
from typing import Literal

Topic = Literal["research", "computing and physics", "medicine", "programming"]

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


def topics_of(query: str) -> set[Topic]:
    return {topic for topic, pattern in _PATTERNS.items() if pattern.search(query)}
