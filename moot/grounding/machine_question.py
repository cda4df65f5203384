"""Whether a question may be about the owner's computer, and so needs the machine block.

Dropping the block wrongly makes models invent hardware, and keeping it wrongly only distracts
them. So the block is dropped only from a question that is understood well enough to say that
nothing in it points at this computer.
"""

import re
import unicodedata

from moot.text.language import language_of
from moot.text.words import words


def _any_of(alternatives: str) -> re.Pattern[str]:
    # Not \b: digits and Chinese may touch a word, as in "32gb" or "我的gpu".
    return re.compile(rf"(?<![a-z])(?:{alternatives})(?![a-z])")


# All patterns are matched against lower-case text without accents.
_ALWAYS = re.compile(
    r"[a-z]*(?:model|memor(?:y|i(?!al))|quanti[sz]|inferen[ctz])[a-z]*"
    r"|(?<![a-z])(?:infer(?:s|r?ed|r?ing)?|quants?|memoires?|cuantiza[a-z]*)(?![a-z])"
    r"|[a-z]*speicher[a-z]*|模型|内存|量化|推理"
)
_LONG_WORDS = ("quantisation", "quantization", "inference", "memory")
_HARDWARE = _any_of(
    r"[cgtn]pus?|[ie]gpus?|apus?|v?ram|l?p?ddr\d?x?|ssds?|nvme|hdds?|dis[kc]s?|processors?"
    r"|(graphics|video) (cards?|chips?|drivers?)|integrated graphics|hardware|motherboard|bios"
    r"|laptops?|desktops?|workstations?|computers?(?! scien)|pcs?|macs?|macbooks?|imac|homelab"
    r"|thinkpad|raspberry pi|nvidia|geforce|[rg]tx|radeon|ryzen|epyc|xeon|amd|intel|strix"
    r"|apple silicon|m[1-5] (pro|max|ultra)|arm64|aarch64|x86|avx\w*|cuda|rocm|vulkan|opencl|mlx"
    r"|[gt]i?b|gigs?|[gt]igabytes?|terabytes?|cores|overclock\w*|underclock\w*|undervolt\w*"
    r"|swap ?(space|file|partition)|swapping|oom|throttl\w+|(free|storage|drive) space"
    r"|operating system|os|macos|distro|system requirements|specs|virtual machines?|vms?"
    r"|\w*rechner\w*|\w*prozessor\w*|\w*grafikkarte\w*|festplatte\w*|kerne|ordinateurs?|processeurs?"
    r"|carte graphique|disques?|ordenador\w*|computador\w*|portatil|procesador\w*|tarjeta grafica"
    r"|电脑|计算机|机器|本机|本地|显卡|显存|硬盘|磁盘|处理器|笔记本|服务器|硬件|配置|运行|系统"
)
_LOCAL_MODELS = _any_of(
    r"llms?|llama\w*|ollama|vllm|lm studio|ggufs?|qwen\w*|gemma\w*|mistral|mixtral|deepseek"
    r"|smollm\w*|nemotron|glm|gpt-oss|phi-?\d|whisper|stable diffusion|sdxl|comfyui|q?lora"
    r"|(?<![$€£\d.])\d+(\.\d+)?b|i?q\d(_\w+)*(?<!q\d)|[bf]+p?16|\d-bit|tokens?|tok/s|kv.cache"
    r"|context (window|length|size)|offload\w*|fine-?tun\w+|embeddings?|back ?ends?|batch size"
    r"|neural net\w*|self-?host\w*|on-device|on-prem\w*|(run\w*|host\w*|train\w*) .{0,40}locally"
    r"|local (ai|chatbot|assistant)|benches|moot"
)
_THIS_MACHINE = _any_of(
    r"(my|our|this|your)( \w+){0,2} (machines?|box|rig|system|set-?up|server|host|device|node"
    r"|kit|build|drive|storage|chip|card|kernel|fans?|install\w*|config\w*|environment|thing)"
    r"|here|what (i|we)( have|'ve| already have)( got)?|(am i|are we|are you) (running|on)"
    r"|(i|we) (have|'ve) (got )?installed|(mein|dies|unser)\w* (maschine|system|server|kiste|gerat)"
    r"|hier|lokal\w*|(ma|cette|mon|ce) (machine|systeme|serveur)|ici|localement"
    r"|(mi|esta|este) (maquina|equipo|sistema|servidor)|aqui|localmente"
)
_ASKER = _any_of(r"i|me|my|mine|we|us|our|it|this|that|ich|wir|mein\w*|je|mon|puedo|mi|我")
_CAPACITY = _any_of(
    r"(can|could|will|would|should|does|do)( \S+){1,6} (run|fit|handle|host|load|play|serve)"
    r"(?! (a |the )?(marathon|race|business|meeting|company|for|into))"
    r"|install\w*|compil\w+|render\w*|transcod\w+|transcrib\w+|encod\w+|upgrad\w+|benchmark\w*"
    r"|threads|workers|jobs|parallel\w*|containers?|docker|kubernetes|drivers?|fps|4k|emulat\w+"
    r"|slow\w*|sluggish|lag\w*|freez\w+|crash\w*|overheat\w*|bottleneck\w*|headroom|faster"
    r"|(fast|powerful|big) enough|enough (space|room|power)|run(s|ning)? out of|download\w*"
    r"|linux|ubuntu|debian|fedora|windows|kernel|shared_buffers|heap|cache|swap|locally|offline"
    r"|lauf\w+|tourner|ejecutar"
)
_UNDERSTOOD = ("en", "de", "fr", "es", "zh")
_FEWEST_WORDS = 3


def concerns_machine(question: str) -> tuple[bool, str]:
    """Whether to keep the machine block, and why, as a clause for the owner."""
    text = _folded(question)
    if word := _word_that_always_keeps(text):
        return True, f'the question mentions "{word}"'
    for pattern in (_HARDWARE, _LOCAL_MODELS, _THIS_MACHINE):
        if match := pattern.search(text):
            return True, f'the question mentions "{match[0]}"'
    if _ASKER.search(text) and (match := _CAPACITY.search(text)):
        return True, f'"{match[0]}" may depend on this computer'
    if len(words(text)) < _FEWEST_WORDS:
        return True, "the question is too short to tell"
    if language_of(question) not in _UNDERSTOOD:
        return True, "the check does not know the question's language"
    return False, "nothing in the question points at this computer"


def _folded(question: str) -> str:
    decomposed = unicodedata.normalize("NFKD", question.casefold().replace("’", "'"))
    return " ".join("".join(c for c in decomposed if not unicodedata.combining(c)).split())


def _word_that_always_keeps(text: str) -> str | None:
    if match := _ALWAYS.search(text):
        return match[0]
    for word in re.findall("[a-z]{4,}", text):
        if any(_is_typo_of(word, meant) for meant in _LONG_WORDS) or word in ("modle", "modles"):
            return str(word)
    return None


def _is_typo_of(word: str, meant: str) -> bool:
    """One letter added, dropped, changed or swapped with its neighbour."""
    if word[0] != meant[0]:
        return False
    while word and meant and word[0] == meant[0]:
        word, meant = word[1:], meant[1:]
    swapped = word[1::-1] + word[2:]
    return meant in (word[1:], swapped) or meant[1:] in (word, word[1:])
