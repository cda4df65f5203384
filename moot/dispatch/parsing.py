"""From what an owner typed to a command."""

import difflib
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import get_args

from moot.deliberation.brief import Format
from moot.dispatch.commands import (
    AddSource,
    AddStep,
    Approve,
    AskSeats,
    Cancel,
    Claims,
    Command,
    Conclude,
    Decide,
    DropSteps,
    FollowUp,
    Help,
    Invalid,
    MachineBlock,
    OneMoreRound,
    Remark,
    Research,
    Retry,
    RuleOnQuery,
    ShowPlan,
    ShowStatus,
)
from moot.dispatch.flags import HYPHENS, QUOTES, as_code, take_flags
from moot.errors import UsageError
from moot.text.logins import without_logins

_RESEARCH_FLAGS = {
    "rounds": "2",
    "context": None,
    "nocontext": None,
    "bench": "starter",
    "no-web": None,
    "no-hold": None,
    "validate": None,
    "format": "memo",
    "since": "2024",
    "until": "2025-06",
    "site": "gov.uk",
    "avoid-site": "example.org",
}
_RESEARCH_USAGE = "Type `/research <question>`, or `/research <title> :: <question>`."
_DECIDE_USAGE = 'Type `/decide C1=y C3=n --reason "why"`; `/claims` lists the numbers.'
_EVERYONE = ("all", "everyone", "channel", "stream", "topic")

_ODD_SPACE = re.compile("[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u2060\ufeff\ud800-\udfff]")
_DIRECTION_MARKS = "\u200e\u200f"
# The line above the fence is translated, so only its mention and its link are relied on.
_QUOTE_REPLY = re.compile(
    r"^(?:[^\n]{0,40}@_\*\*[^\n]{0,200}\]\([^\n]*+\n++)?(?P<fence>`{3,}|~{3,}) ?quote *\n"
    r".*?^(?P=fence) *$",
    re.MULTILINE | re.DOTALL,
)
_QUOTED_LINES = re.compile(r"\A(?:>[^\n]*\n)+")
_GREETING = re.compile(
    r"@_?\*\*[^*\n]+\*\*[\s,:]*(?=/[a-z])|@(?:_?\*\*moot(?:\|\d+)?\*\*|moot(?![\w-]))[\s,:]*",
    re.IGNORECASE,
)
_SLASH = re.compile(r"[/／] ?(?P<name>\w+(?:-\w+)*)(?![\w/]|[.-]\w)[.,!?]?(?::(?!:))?")
_MENTION = re.compile(r"@_?\*\*(?P<picked>[^*|\n]*)(?:\|\d+)?\*\*|@(?P<typed>[\w-]+)")
_BETWEEN_MENTIONS = re.compile(r"(?:[\s,&+]|\band\b)*(?=@[\w*])", re.IGNORECASE)
_VERDICT = re.compile(
    r"\bc?(?P<number>[0-9]{1,6}) *[=:] *(?P<answer>yes|no|y|n)\b", re.IGNORECASE | re.ASCII
)
# Code has `::` too: `std::vector`, `File::Spec`, `::1`. Left whole, a question loses nothing.
_TITLE = re.compile(
    r"(?P<title>(?:`[^`]*`|[^`]|`(?![^`]*`))*?(?=：：|::(?![a-zA-Z\d_])|(?<=\s)::\D)|\w*(?=::[A-Z]))"
    r"(?:::|：：)"
)
_STEP_IDS = re.compile(r"(?:[q#]?[0-9]{1,4}\b(?:[\s,.;&]|and)*)+", re.IGNORECASE)
_ACTION_IDS = re.compile(_STEP_IDS.pattern.replace("[q#]", "[a#]"), re.IGNORECASE)
_REASON = re.compile(rf"(?<![\w{HYPHENS}])[{HYPHENS}]{{1,3}}reason\b[\s=:]*", re.IGNORECASE)
_QUOTED_REASON = re.compile(rf"[{QUOTES}](?P<reason>.*)[{QUOTES}](?!\w)", re.DOTALL)


def parse(text: str, seats: Sequence[str]) -> Command:
    """The command in a message. Never raises: what cannot be acted on comes back as Invalid."""
    text = own_words(text)
    command = _command_in(text, seats)
    # Any other's words reach the prompts, the report and the filed note.
    if without_logins(text) != text and not isinstance(command, (Research, AddSource)):
        return Invalid(
            reply="That message has a login in an address, so it was not passed on. Add the "
            "address with `/source`, which keeps the login hidden, and send the rest without it."
        )
    return command


def _command_in(text: str, seats: Sequence[str]) -> Command:
    try:
        if not text:
            raise UsageError("That message has no words of its own. `/help` lists the commands.")
        if slash := _SLASH.match(text):
            return _slash_command(slash["name"], text[slash.end() :].strip(), seats)
        if _MENTION.match(text):
            return _ask_seats(text, seats)
        return Remark(text=text)
    except UsageError as error:
        return Invalid(reply=str(error))


def own_words(text: str) -> str:
    """A message without what it quotes, a greeting to the bot or a keyboard's odd characters."""
    text = _INVISIBLE.sub("", _ODD_SPACE.sub(" ", "\n".join(text.splitlines())))
    text = _QUOTED_LINES.sub("", _QUOTE_REPLY.sub("", text).strip())
    text = text.strip().strip(_DIRECTION_MARKS).strip()
    if greeting := _GREETING.match(text):
        text = text[greeting.end() :]
    # A command copied from a reply may bring its backticks along.
    copied = re.fullmatch(r"`([/@][^`]*)`", text)
    return copied[1].strip() if copied else text


def _slash_command(typed: str, rest: str, seats: Sequence[str]) -> Command:
    name = typed.lower()
    if name == "cancel":
        return _cancel(rest, seats)
    if name in _WITH_ARGUMENTS:
        return _WITH_ARGUMENTS[name](rest)
    if name in _BARE:
        if rest.strip(".!?"):
            raise UsageError(f"`/{name}` takes nothing after it. Type `/{name}` alone.")
        return _BARE[name]
    if name == "reject":
        raise UsageError("A conclusion is rejected in the terminal, with `moot reject ID`.")
    near = _nearest(name, ["cancel", *_WITH_ARGUMENTS, *_BARE])
    hint = f"Did you mean `/{near}`? " if near else ""
    raise UsageError(f"There is no command {as_code('/' + typed)}. {hint}`/help` lists them all.")


def _nearest(typed: str, names: Sequence[str]) -> str | None:
    by_lower = {name.lower(): name for name in names}
    typed = typed.lower()[:60]
    near = [name for name in by_lower if len(typed) > 2 and name.startswith(typed)]
    near += difflib.get_close_matches(typed, by_lower, n=1, cutoff=0.7)
    return by_lower[near[0]] if near else None


def _research(rest: str) -> Research:
    titled = _TITLE.match(rest)
    parts = (titled["title"], rest[titled.end() :]) if titled else ("", rest)
    (title, before), (question, after) = (take_flags(part, _RESEARCH_FLAGS) for part in parts)
    options = _options(before + after)
    if not question:
        raise UsageError(
            f"The question{' after `::`' * bool(titled)} is missing. {_RESEARCH_USAGE}"
        )
    return Research.model_validate(
        {"title": " ".join(title.split()), "question": question, **options}
    )


def _follow_up(rest: str) -> FollowUp:
    question, flags = take_flags(rest, _RESEARCH_FLAGS)
    if not question:
        raise UsageError("A follow-up needs a question. Type `/followup <question>`.")
    return FollowUp.model_validate({"title": "", "question": question, **_options(flags)})


def _options(typed: Sequence[tuple[str, str]]) -> dict[str, object]:
    flags: dict[str, str] = {}
    for name, value in typed:
        if flags.setdefault(name, value.lower()) != value.lower() and not name.endswith("site"):
            raise UsageError(f"`--{name}` is given twice, with different values. Keep one.")
    if "context" in flags and "nocontext" in flags:
        raise UsageError("`--context` and `--nocontext` contradict each other. Keep one.")
    if flags.get("rounds", "1") not in ("1", "2", "3"):
        raise UsageError(f"`--rounds` takes 1, 2 or 3, not {as_code(flags['rounds'])}.")
    if flags.get("format", "memo") not in get_args(Format):
        raise UsageError(
            f"`--format` takes `answer`, `memo` or `report`, not {as_code(flags['format'])}."
        )
    return {
        "rounds": flags.get("rounds"),
        "context": "context" in flags if flags.keys() & {"context", "nocontext"} else None,
        "bench": flags.get("bench"),
        "web": "no-web" not in flags,
        "hold": "no-hold" not in flags,
        "validate_requirements": "validate" in flags,
        "format": flags.get("format"),
        "since": flags.get("since"),
        "until": flags.get("until"),
        "sites": [value for name, value in typed if name == "site"],
        "avoid_sites": [value for name, value in typed if name == "avoid-site"],
    }


def _source(rest: str) -> AddSource:
    """Zulip and phones wrap what is pasted: in a link, in angle brackets, in quotes."""
    linked = re.fullmatch(r"\[[^\]]*\]\((https?://\S+)\)", rest)
    source = linked[1] if linked else rest.strip(f"<>{QUOTES}")
    if not source or "\n" in source or re.match(r"https?://\S+\s", source):
        raise UsageError("`/source` takes one file or URL. Type `/source <file or URL>`.")
    return AddSource(source=source)


def _plan(rest: str) -> Command:
    verb, words = re.split(r"[\s:]+|$", rest, maxsplit=1)
    if not rest.strip(".!?"):
        return ShowPlan()
    if verb.lower() == "add" and words.strip():
        return AddStep(question=words)
    if verb.lower() in ("drop", "remove") and _STEP_IDS.fullmatch(words):
        numbers = dict.fromkeys(int(number) for number in re.findall("[0-9]+", words))
        return DropSteps(ids=tuple(f"Q{number}" for number in numbers))
    raise UsageError("Type `/plan`, `/plan add <question>` or `/plan drop Q2`.")


def _to_all(rest: str) -> Remark:
    if not rest:
        raise UsageError("`/all` needs something to say. Type `/all <text>`.")
    return Remark(text=rest)


def _one_more_round(rest: str) -> OneMoreRound:
    brief, flags = take_flags(rest, _RESEARCH_FLAGS)
    if flags:
        raise UsageError(
            f"`--{flags[0][0]}` works only with `/research`. Leave it out, or put it in backticks "
            "if it is part of the brief."
        )
    if not brief:
        raise UsageError("A round needs a brief. Type `/onemoreround <what to look into>`.")
    return OneMoreRound(brief=brief)


def _context(rest: str) -> MachineBlock:
    word = rest.lower().strip(".!? ")
    if word not in ("on", "off", ""):
        raise UsageError(
            f"`/context` does not take {as_code(rest)}. "
            "Type `/context on`, `/context off` or `/context`."
        )
    return MachineBlock(on=word == "on" if word else None)


def _rule_on_query(name: str, rest: str) -> RuleOnQuery:
    if (words := rest.strip(".!? ")) and not _ACTION_IDS.fullmatch(words):
        raise UsageError(f"Type `/{name}`, or `/{name} A2` with the id of the withheld query.")
    numbers = dict.fromkeys(int(number) for number in re.findall("[0-9]+", words))
    return RuleOnQuery(allowed=name == "allow", ids=tuple(f"A{number}" for number in numbers))


def _claims(rest: str) -> Claims:
    left, flags = take_flags(rest, {"rebuild": None})
    if left.strip(".!?"):
        raise UsageError(
            f"`/claims` does not take {as_code(left)}. Type `/claims` or `/claims --rebuild`."
        )
    return Claims(rebuild=bool(flags))


def _decide(rest: str) -> Decide:
    listed, reason = _split_reason(rest)
    verdicts: dict[int, bool] = {}
    for verdict in _VERDICT.finditer(listed):
        number, accepted = int(verdict["number"]), verdict["answer"][0] in "yY"
        if verdicts.setdefault(number, accepted) != accepted:
            raise UsageError(f"C{number} is given both `y` and `n`. Keep one.")
    if left := re.sub(r"[,;.]|\band\b", " ", _VERDICT.sub(" ", listed)).strip():
        raise UsageError(f"{as_code(left)} is not a verdict. {_DECIDE_USAGE}")
    if not verdicts:
        raise UsageError(f"`/decide` needs at least one verdict. {_DECIDE_USAGE}")
    return Decide(verdicts=tuple(verdicts.items()), reason=reason)


def _split_reason(rest: str) -> tuple[str, str]:
    """The text that should hold only verdicts, and the reason."""
    flag = _REASON.search(rest)
    if not flag:
        return rest, ""
    listed, reason = rest[: flag.start()], rest[flag.end() :]
    if _REASON.search(reason):
        raise UsageError("`--reason` is given twice. Send one `/decide` for each reason.")
    if quoted := _QUOTED_REASON.match(reason):
        listed, reason = f"{listed} {reason[quoted.end() :]}", quoted["reason"]
    elif _VERDICT.search(reason):
        raise UsageError(f"Put the reason in quotes, to part it from the verdicts. {_DECIDE_USAGE}")
    elif reason[:1] in QUOTES:
        reason = reason[1:]
    if not reason.strip():
        raise UsageError(f"`--reason` needs a value. {_DECIDE_USAGE}")
    return listed, reason.strip()


def _cancel(rest: str, seats: Sequence[str]) -> Cancel:
    rest = rest.strip(".!? ")
    if not rest:
        return Cancel()
    seat, left = _leading_seat(rest if rest.startswith("@") else f"@{rest}", seats)
    if seat is None or left.strip():
        raise UsageError(
            f"{_no_such_seat(rest, seats)} `/cancel @Seat` stops one turn, `/cancel` the thread."
        )
    return Cancel(seat=seat)


def _ask_seats(text: str, seats: Sequence[str]) -> Command:
    asked: list[str] = []
    rest = text
    while gap := _BETWEEN_MENTIONS.match(rest):
        rest = rest[gap.end() :]
        seat, left = _leading_seat(rest, [*seats, *_EVERYONE])
        if seat is None:
            raise UsageError(_no_such_seat(rest, seats))
        asked.append(seat)
        rest = left
    if re.match(r"['’]s\b", rest):
        return Remark(text=text)
    question = re.sub(rf"^[\s,:;]*(?:[{HYPHENS}]+\s+)?", "", rest)
    if not set(asked) <= set(seats):
        return _to_all(question)
    if not question:
        raise UsageError(f"What should {asked[0]} answer? Type `@{asked[0]} <question>`.")
    return AskSeats(seats=tuple(dict.fromkeys(asked)), question=question)


def _leading_seat(text: str, seats: Sequence[str]) -> tuple[str | None, str]:
    """The seat that the text starts by mentioning, and what follows."""
    for seat in sorted(seats, key=len, reverse=True):
        name = rf"[ _{HYPHENS}]?".join(map(re.escape, re.split(r"[\s_-]+", seat)))
        pattern = rf"@(?:_?\*\*{name}(?:\|\d+)?\*\*|{name}(?!\w|-\w))"
        if found := re.match(pattern, text, re.IGNORECASE):
            return seat, text[found.end() :]
    return None, text


def _no_such_seat(text: str, seats: Sequence[str]) -> str:
    mention = _MENTION.match(text)
    name = (mention and (mention["picked"] or mention["typed"])) or text
    if not seats:
        return f"There is no seat {as_code(name)} here: seats belong to a thread."
    near = _nearest(name, seats)
    hint = f"Did you mean `@{near}`? " if near else ""
    roster = ", ".join(f"`@{seat}`" for seat in seats)
    return f"There is no seat {as_code(name)}. {hint}The seats are {roster}."


_WITH_ARGUMENTS: dict[str, Callable[[str], Command]] = {
    "research": _research,
    "followup": _follow_up,
    "follow-up": _follow_up,
    "source": _source,
    "plan": _plan,
    "all": _to_all,
    "onemoreround": _one_more_round,
    "context": _context,
    "allow": partial(_rule_on_query, "allow"),
    "refuse": partial(_rule_on_query, "refuse"),
    "claims": _claims,
    "decide": _decide,
    # Neither changes anything, and their replies serve whatever followed the command.
    "help": lambda _: Help(),
    "approve": lambda _: Approve(),
}
_BARE: dict[str, Command] = {"conclude": Conclude(), "status": ShowStatus(), "retry": Retry()}
