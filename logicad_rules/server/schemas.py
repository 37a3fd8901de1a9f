"""The JSON of the service, as its OpenAPI description gives it."""

from pydantic import BaseModel, ConfigDict, Field

from logicad_rules import Verdict
from logicad_rules.line.line import LineStatus
from logicad_rules.line.products import Condition


class Scene(BaseModel):
    """A product without a photo. It has `facts`, or a `description` and perhaps external `facts`."""

    id: str | int | None = Field(None, description="The caller's name for this part")
    facts: str | list[str] | None = Field(None, examples=["left(apple, 1); left(tangerine, 2)"])
    description: str | None = Field(None, description="Words that a language model turns into facts")


class Violation(BaseModel):
    rules: list[str]
    facts: list[str] = Field(description="They refute the rules, and none can be left out")
    not_seen: list[str] = Field(description="The defaults among the facts")


class Measurement(BaseModel):
    rule: str
    term: str
    value: float
    limit: str
    low: float | None
    high: float | None
    ok: bool


class Checked(BaseModel):
    """A line of `logicad-rules check --format jsonl`. Let a part pass only if its verdict is `normal`."""

    model_config = ConfigDict(extra="allow")

    input: str = Field(description="The caller's id")
    verdict: Verdict
    score: float | None
    facts: list[str]
    violations: list[Violation]
    reason: str | None = Field(description="Why the verdict is `unknown` or `error`")
    rules_sha256: str = Field(description="Of the rules that gave this verdict")
    setup_sha256: str = Field(description="Of all that gave it: rules, references, models and settings")
    seconds: float
    measurements: list[Measurement] = []
    summary: str | None = Field(None, description="What is wrong or in doubt, in one line")
    warning: str | None = Field(None, description="Set while the files are not in force, and nothing passes")
    overlay: str | None = Field(None, description="A JPEG in base64, if it was asked for")


class Status(BaseModel):
    name: str
    file: str
    status: Condition
    rules_sha256: str | None = Field(description="Of the rules in force")
    rules: dict[str, str] = Field(description="What each rule in force says")
    external: list[str] = Field(description="The predicates whose facts must come with a photo")
    problem: str | None
    revision: str = Field(description="It changes with `status`, and with any of the product's files")


class Health(BaseModel):
    ok: bool = Field(description="Whether every product is `ready`, and the `line` too")
    editing: bool
    activity: str | None = Field(description="The progress of teaching or learning")
    products: list[Status]
    line: LineStatus | None = Field(description="Set if there is an archive")


class Refusal(BaseModel):
    error: str
