"""A result together with what it is a result of."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self

from logicad_rules.engine.result import Result, Verdict
from logicad_rules.engine.rules import Rules
from logicad_rules.errors import LogicadError
from logicad_rules.report.layout import Layout
from logicad_rules.report.records import record
from logicad_rules.report.view import Finding, findings_of, summary_of

if TYPE_CHECKING:
    from PIL import Image

    from logicad_perception.measures.observed import PartsObservation

_encode = json.JSONEncoder(check_circular=False).encode


@dataclass(frozen=True, kw_only=True)
class Inspection(Result):
    """The result of checking one product."""

    input: str
    findings: Sequence[Finding]
    rules_sha256: str
    # Of all that judged the product: rules, references, marks, models and settings.
    setup_sha256: str
    checked_at: datetime
    seconds: float
    # What perception adds, as JSON values.
    details: Mapping[str, object]
    photo: "Image.Image | None" = field(default=None, repr=False)
    observation: "PartsObservation | None" = field(default=None, repr=False)
    # The overlay once it is drawn, and the file that it was saved as.
    jpeg: bytes | None = field(default=None, repr=False)
    overlay_file: str | None = None
    # Prover9's output, where it was asked for.
    proof: str | None = field(default=None, repr=False)

    @classmethod
    def of(
        cls,
        rules: Rules,
        result: Result,
        *,
        input: str,
        setup_sha256: str,
        seconds: float = 0,
        details: Mapping[str, object] | None = None,
        photo: "Image.Image | None" = None,
        observation: "PartsObservation | None" = None,
    ) -> Self:
        layout = Layout(rules.file, observation, photo.size) if observation and photo else None
        notes = details and details.get("notes")
        return cls(
            **vars(result),
            input=input,
            findings=findings_of(rules, result, layout, notes if isinstance(notes, list) else ()),
            rules_sha256=rules.sha256,
            setup_sha256=setup_sha256,
            checked_at=datetime.now().astimezone(),
            seconds=seconds,
            details=details or {},
            photo=photo,
            observation=observation,
        )

    @property
    def summary(self) -> str | None:
        """What is wrong or in doubt, and where, in one line. None for a normal product."""
        return summary_of(self.findings)

    def in_doubt(self, reason: str) -> Self:
        """This result as `unknown`, for a pass that cannot be relied on."""
        findings = [Finding("doubt", [reason]), *self.findings]
        return replace(self, verdict=Verdict.UNKNOWN, reason=reason, score=1.0, findings=findings)

    def with_reason(self, reason: str) -> Self:
        """This result with its reason in other words."""
        findings = [
            each._replace(claims=[reason]) if each.text == self.reason else each for each in self.findings
        ]
        return replace(self, reason=reason, findings=findings)

    def to_dict(self) -> dict[str, Any]:
        return record(self)

    def to_json(self) -> str:
        return _encode(record(self))

    def overlay(self, *, text: bool = True) -> "Image.Image":
        """The photo with its parts and faults drawn. With `text`, a panel beside it says what they are."""
        if self.photo is None:
            raise LogicadError(f"`{self.input}` has no photo to draw an overlay on")
        from logicad_rules.report.overlay import draw_marks
        from logicad_rules.report.panel import with_panel

        picture = draw_marks(self.photo, self.observation, self.findings)
        return with_panel(picture, self) if text else picture

    def drawn(self, *, text: bool = True) -> Self:
        """With the overlay as `jpeg` in place of the photo, which makes it small enough to keep or send."""
        if self.photo is None:
            return self
        jpeg = io.BytesIO()
        self.overlay(text=text).save(jpeg, "JPEG", quality=90)
        return replace(self, jpeg=jpeg.getvalue(), photo=None, observation=None)
