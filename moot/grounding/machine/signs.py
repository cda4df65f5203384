"""The words by which a question is sorted. They match lower-case text without accents."""

import re


def _any_of(alternatives: str) -> re.Pattern[str]:
    # Not \b: digits and Chinese may touch a word, as in "32gb" or "我的gpu".
    return re.compile(rf"(?<![a-z])(?:{alternatives})(?![a-z])")


ALWAYS = re.compile(
    r"[a-z]*(?:model|memor(?:y|i(?!al))|quanti[sz]|inferen[ctz])[a-z]*"
    r"|(?<![a-z])(?:infer(?:s|r?ed|r?ing)?|quants?|memoires?|cuantiza[a-z]*)(?![a-z])"
    r"|[a-z]*speicher[a-z]*|模型|内存|量化|推理"
)
HARDWARE = _any_of(
    r"[cgtn]pus?|[ie]gpus?|apus?|v?ram|l?p?ddr\d?x?|ssds?|nvme|hdds?|dis[kc]s?|processors?"
    r"|(graphics|video) (cards?|chips?|drivers?)|integrated graphics|hardware|motherboard|bios"
    r"|laptops?|desktops?|workstations?|computers?(?! scien)|pcs?|macs?|macbooks?|imac|homelab"
    r"|thinkpad|raspberry pi|nvidia|geforce|[rg]tx|radeon|ryzen|epyc|xeon|amd|intel|strix"
    r"|apple silicon|m[1-5] (pro|max|ultra)|arm64|aarch64|x86|avx\w*|cuda|rocm|vulkan|opencl|mlx"
    r"|[gt]i?b|gigs?|[gt]igabytes?|terabytes?|cores|overclock\w*|underclock\w*|undervolt\w*"
    r"|swap ?(space|file|partition)|swapping|oom|throttl\w+|(free|storage|drive) space"
    r"|operating system|os|macos|distro|system requirements|specs|virtual machines?|vms?"
    r"|\w*rechner\w*|\w*prozessor\w*|\w*grafikkarte\w*|festplatte\w*|kerne|maschinen?|ordinateurs?|processeurs?"
    r"|carte graphique|disques?|ordenador\w*|computador\w*|portatil|procesador\w*|tarjeta grafica"
    r"|电脑|计算机|机器|本机|本地|显卡|显存|硬盘|磁盘|处理器|笔记本|服务器|硬件|配置|运行|系统"
)
LOCAL_MODELS = _any_of(
    r"llms?|llama\w*|ollama|vllm|lm studio|ggufs?|qwen\w*|gemma\w*|mistral|mixtral|deepseek"
    r"|smollm\w*|nemotron|glm|gpt-oss|phi-?\d|whisper|stable diffusion|sdxl|comfyui|q?lora"
    r"|(?<![$€£\d.])\d+(\.\d+)?b|i?q\d(_\w+)*(?<!q\d)|[bf]+p?16|\d-bit|tokens|tok/s|kv.cache"
    r"|context (window|length|size)|offload\w*|fine-?tun\w+|embeddings?|back ?ends?|batch size"
    r"|neural net\w*|self-?host\w*|on-device|on-prem\w*|(run\w*|host\w*|train\w*) .{0,40}locally"
    r"|local (ai|chatbot|assistant)|bench(es)?|moot"
)
THIS_MACHINE = _any_of(
    r"(my|our|this|your)( \w+){0,2} (machines?|box|rig|system|set-?up|server|host|device|node"
    r"|kit|build|drive|storage|chip|card|kernel|fans?|install\w*|config\w*|environment|thing)"
    r"|here|what (i|we)( have|'ve| already have)( got)?|(am i|are we|are you) (running|on)"
    r"|(i|we) (have|'ve) (got )?installed|(mein|dies|unser)\w* (maschine|system|server|kiste|gerat)"
    r"|hier|lokal\w*|(ma|cette|mon|ce) (machine|systeme|serveur)|ici|localement"
    r"|(mi|esta|este) (maquina|equipo|sistema|servidor)|aqui|localmente"
)
CAPACITY = _any_of(
    r"(can|could|will|would|should|does|do)( \S+){1,6} (run|fit|handle|host|load|play|serve|cope)"
    r"|install\w*|compil\w+|render\w*|transcod\w+|transcrib\w+|encod(e|ing)|upgrad\w+|benchmark\w*"
    r"|threads?|workers|parallel\w*|concurrent\w*|simultaneous\w*|at (once|the same time)|core"
    r"|containers?|drivers?|drives?|fps|frame ?rates?|\d+k|\d{3,4}p|emulat\w+|virtuali[sz]\w+|kvm"
    r"|slow(er|ly|ness|down)?|sluggish|lag(s|gy|ging)?|stutter\w*|freez\w+|hang(s|ing)?|crash\w*"
    r"|overheat\w*|fans?|bottleneck\w*|headroom|fast(er|est)?|speed\w*|smooth\w*|throughput|latency"
    r"|performance|enough|too (much|big|large|many|heavy|old)|(room|space) (for|left|to)|capacity"
    r"|realistic\w*|feasible|usable|overnight|how long (would|will|should)|takes? .{0,20}(minutes"
    r"|hours|ages|so long|forever)|r[ua]n(s|ning)? out of|download\w*|heap|cach\w+|swap|buffers?"
    r"|locally|offline|cloud|servers?|storage|batter(y|ies)|watts?|power (draw|use|consumption)"
    r"|attention|layers|weights|accelerat\w+|boot\w*|resources|maximum|biggest|largest (\w+ ){0,2}i"
    r"|lauf\w+|langsam\w*|schnell\w*|reicht|genug|tourner|lente?|assez|ejecutar|lento|suficiente"
)
COMPUTING = _any_of(
    r"linux|ubuntu|debian|fedora|windows|wsl|kernel|docker|kubernetes|pytorch|tensorflow|jax"
    r"|binar(y|ies)|software|programs?|blender|browser|chrome|firefox|ide|ai|chatbots?|datasets?"
    r"|databases?|\w*sql\w*|postgres|python|files|backups?|usb|videos?|photos|images|simulat\w+"
    r"|classifiers?|networks?|index\w*|scripts?|code|data|editing"
)
OWN_CASE = _any_of(
    r"i|me|my|mine|we|us|our|this|these|would|could|will|going to|worth\w*|too|sensible|sense|fit"
    r"|possible|practical|viable|supported|compatible|overkill|expect\w*|available|left|free"
    r"|currently|any point|ich|mir|mich|wir|uns(er\w*)?|mein\w*|lohnt|schafft"
    r"|je|j|mon|ma|mes|nous|notre|vaut|mis?|puedo|debo|deberia|tengo|necesito|vale|我|能|适合|够"
)
ADVICE = _any_of(
    r"you|your|should|can|shall|might|best|better|good|bad|right|ok(ay)?|fine|safe|needs?|needed"
    r"|suit\w*|recommend\w*|choose|pick|ideal|optimal|still|now|keeps?|so"
    r"|soll\w*|kann|konnte|besten?|faut|peut|meilleure?s?|mejor|应该"
)
ANOTHER_SUBJECT = _any_of(
    "|".join(
        [
            # Food, home and garden
            r"cook\w*|bak(e|ed|ery|ing)|recipes?|foods?|meals?|eat(ing|en)?|drink\w*|rice|bread"
            r"|flour|meat|fish|eggs?|milk|cheese|fruits?|vegetables?|coffee|tea|wines?|beer|dinner"
            r"|restaurants?|cafes?|garden\w*|plants?|soil|crops?|farm\w*|lawn|flowers?|compost"
            r"|houses?|apartments?|roofs?|solar|heat pumps?|boilers?|insulat\w+|kitchens?"
            r"|bathrooms?"
            r"|renovat\w+|furniture|plumb\w+|landlords?|tenants?|neighbou?rs?|cloth(es|ing)|shoes",
            # Health and family
            r"health\w*|doctors?|hospitals?|patients?|diseases?|illness|symptoms?|pain|injur\w+"
            r"|blood|heart|cancer|diets?|proteins?|vitamins?|supplements?|calories|lose weight"
            r"|vaccin\w+|drugs?|medic\w+|doses?|painkillers?|ibuprofen|antibiotics?|therap\w+"
            r"|surgery|teeth|skin|knees?|muscles?|exercis\w+|workouts?|yoga|insomnia|anxiety"
            r"|depression|meditat\w+|pregnan\w+|child(ren)?|kids|toddlers?|bab(y|ies)|teenagers?"
            r"|sons?|daughters?|parents|wife|husband|friends?|weddings?|marriage|divorce|funerals?",
            # Money, work and law
            r"mortgages?|pensions?|retire\w*|tax(es|ation)?|salar(y|ies)|wages?|inflation|debts?"
            r"|loans?|savings|insurance|stocks|bonds|funds?|invest(ing|ors?|ments?)?|econom(y|ics?)"
            r"|business(es)?|compan(y|ies)|start-?ups?|customers?|competitors?|markets?|marketing"
            r"|sales|sell(ing)?|pricing|revenue|profit\w*|brands?|shops?|consulting|freelanc\w+"
            r"|employ\w+|hir(e|ing)|careers?|colleagues?|teams?|staff|negotiat\w+|laws?|legal\w*"
            r"|courts?|contracts?|licen[cs]\w+|copyright|patents?|regulations?|visas?|polic(y|ies)",
            # Society, learning and the arts
            r"elections?|vot(e|ers|ing)|governments?|politic\w+|democra\w+|wars?|empires?|crime"
            r"|centur(y|ies)|ancient|medieval|population|countr(y|ies)|cit(y|ies)|towns?|societ\w+"
            r"|religio\w+|philosoph\w+|ethic\w+|moral\w*|schools?|universit\w+|students?|teach\w*"
            r"|exams?|learn|master's|phd|grammar|novels?|poe(ms?|try)|essays?|authors?|painting"
            r"|piano|guitar|violin|sing(ing)?|hobb(y|ies)|board games?",
            # Travel, sport and nature
            r"cars?|bikes?|bicycles?|cycling|flights?|aircraft|trips?|travel\w*|holidays?|vacations?"
            r"|visit\w*|hotels?|hik(e|ing)|camping|swim\w*|ski(ing)?|marathons?|football|tennis"
            r"|athletes?|gyms?|sports?|animals?|pets?|dogs?|cats?|pupp(y|ies)|birds?|bees|horses?"
            r"|species|forests?|climate|weather|winter|seasons?|rivers?|oceans?|seas?|planets?"
            r"|earth|moon|sun|galax(y|ies)|universe|nuclear|carbon|emissions",
        ]
    )
)
