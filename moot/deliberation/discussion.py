"""What the seats and the owner have said."""

from typing import Literal

from moot.deliberation.bench import Role
from moot.evidence.records import Citation, LinkCheck, Prose, Sentence
from moot.models.request import Usage
from moot.records import Part, Record


class ClaimRef(Record):
    """A sentence of a post."""

    id: str
    post: str
    seat: str
    text: str


class Revision(Record):
    """One change that an author made to a finished text."""

    was: str
    """Empty for what was added."""
    now: str
    """Empty for what was withdrawn."""
    reason: str
    claims: tuple[str, ...] = ()
    """The ids of the sentences that stand there now."""


class Post(Prose):
    id: str
    seat: str
    role: Role
    round: int
    kind: Literal["turn", "answer", "question", "missing"]
    at: float
    usage: Usage
    saw: tuple[str, ...] = ()
    asked: str = ""
    abstains: bool = False
    is_private: bool = False
    """Whether its author had seen anything private."""
    challenges: tuple[ClaimRef, ...] = ()
    changes: tuple[Revision, ...] = ()
    recalled: tuple[str, ...] = ()
    """URLs that the model wrote by itself, and that nobody read."""
    links: tuple[LinkCheck, ...] = ()
    raw: str = ""
    discarded: tuple[str, ...] = ()
    """The output of refused attempts."""
    failure: str = ""
    """Why a turn is missing, unless the owner stopped it."""
    stage: Literal["written", "judging", "judged", "checked"] = "written"
    """A model judges its meaning, if one is the judge. Then code and the encoder check the rest."""
    shown: bool = False

    @property
    def checked(self) -> bool:
        return self.stage == "checked"

    def refer_to(self, claim: Sentence) -> ClaimRef:
        return ClaimRef(id=claim.id, post=self.id, seat=self.seat, text=claim.statement)


class Hold(Record):
    number: int
    quiet_since: float | None = None
    """None until the announcement has been delivered."""
    reminded_at: float | None = None


class Conflict(Record):
    """Two seats' claims that cannot both be right."""

    first: ClaimRef
    second: ClaimRef


class Dispute(Record):
    """Two sources that give different answers on the same thing."""

    first: Citation
    second: Citation
    about: str = ""


class Comparison(Record):
    """Where the panel stands, as the critic sees it."""

    agreed: str = ""
    conflicts: tuple[Conflict, ...] = ()
    disputes: tuple[Dispute, ...] = ()
    would_help: str = ""
    """What the owner could tell the panel."""
    is_made: bool = True
    """False if the critic gave none."""


class Discussion(Part):
    round: int = 0
    rounds: int = 0
    critic_called: bool = False
    briefs: dict[int, str] = {}  # noqa: RUF012 (pydantic copies it)
    """By round."""
    remarks: tuple[str, ...] = ()
    private_remarks: tuple[int, ...] = ()
    """The places of those that answer a seat which had seen private text."""
    posts: tuple[Post, ...] = ()
    posts_made: int = 0
    claims_made: int = 0
    transcript: tuple[str, ...] = ()
    """The posts and later passages that all seats may see, in the order of their prompts."""
    comparison: Comparison | None = None
    hold: Hold | None = None
