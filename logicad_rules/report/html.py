"""A batch, summed up on one page that needs no other file."""

import base64
import hashlib
import io
import os
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from logicad_rules import LogicadError, Rules, Verdict
from logicad_rules.language.diagnostics import printable
from logicad_rules.report.inspection import Inspection
from logicad_rules.report.spread import Spread
from logicad_rules.saving import save

# These keep the page quick and the memory flat. Every count and chart still covers the whole batch.
MOST_REJECTS = 20_000
MOST_PICTURES = 300
MOST_CHARTS = 120
# Past `MOST_PICTURES`, so that a fault that first shows late in the batch can be seen too.
_PICTURES_A_CAUSE = 5
_PICTURE_SIZE = (1200, 1200)

# Of a result's JSON. The journal keeps them, so that a resumed batch gets a whole report.
_KEPT = {"input", "verdict", "summary", "findings", "violations", "measurements"}
_KEPT |= {"setup_sha256", "checked_at", "overlay_file"}

_TEMPLATES = Path(__file__).with_name("templates")
_SIGNATURE = b'<meta name="generator" content="logicad-rules">'


class _Reject(NamedTuple):
    fields: dict[str, Any]
    rules: list[str]
    picture: bytes | None


class HtmlReport:
    def __init__(self, rules: Rules, path: Path) -> None:
        """Whatever would keep the page from being saved is found now, before the batch has run."""
        if not path.parent.is_dir():
            raise LogicadError(f"there is no folder `{path.parent}` for the report")
        if not os.access(path.parent, os.W_OK):
            raise LogicadError(f"the report cannot be written to `{path.parent}`, which is read-only")
        self._rules = rules
        self._path = path
        self._require_replaceable()
        self._verdicts: Counter[str] = Counter()
        self._setups: dict[str | None, None] = {}
        self._failures: Counter[str] = Counter()
        self._spreads: dict[tuple[str, str, str], Spread] = {}
        self._rejects: list[_Reject] = []
        self._pictured: Counter[str] = Counter()
        self._pictures = 0

    def take(self, inspection: Inspection) -> tuple[dict[str, Any], bytes | None]:
        """Add a result. Returns the arguments with which `add` does the same in a later run."""
        fields = {name: value for name, value in inspection.to_dict().items() if name in _KEPT}
        picture = _shrunk(inspection.jpeg) if inspection.jpeg and self._wants_picture(fields) else None
        self.add(fields, picture)
        return fields, picture

    def add(self, fields: dict[str, Any], picture: bytes | None) -> None:
        place = self._verdicts.total()
        self._verdicts[fields["verdict"]] += 1
        self._setups[fields.get("setup_sha256")] = None
        violated = _violated(fields)
        self._failures.update(violated)
        for each in fields.get("measurements", ()):
            key = each["rule"], each["term"], each["limit"]
            if key not in self._spreads:
                self._spreads[key] = Spread(*key, each["low"], each["high"])
            self._spreads[key].add(each["value"], each["ok"], place)
        if self._lists(fields):
            self._rejects.append(_Reject(fields | {"measurements": (), "violations": ()}, violated, picture))
            if picture:
                self._pictures += 1
                self._pictured.update(violated or [fields["verdict"]])

    def save(self) -> None:
        templates = Environment(
            loader=FileSystemLoader(_TEMPLATES),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            finalize=lambda value: printable(value) if type(value) is str else value,
        )
        templates.filters |= {"base64": _base64, "percent": _percent, "short": _short}
        script = (_TEMPLATES / "report.js").read_text(encoding="utf-8")
        spreads = sorted(self._spreads.values(), key=Spread.urgency)
        page = templates.get_template("report.html").generate(
            file=self._rules.file,
            texts={name: rule.text for name, rule in self._rules.theory.rules.items()},
            written=datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %Z"),
            setups=list(filter(None, self._setups)),
            total=self._verdicts.total(),
            verdicts={verdict.value: self._verdicts[verdict] for verdict in Verdict},
            failures=self._failures.most_common(),
            spreads=[each for each in spreads if not each.is_steady][:MOST_CHARTS],
            steady=[each for each in spreads if each.is_steady][:MOST_CHARTS],
            measures=len(spreads),
            rejects=self._rejects,
            pictures=self._pictures,
            script=script,
            script_sha256=hashlib.sha256(script.encode()).digest(),
        )
        save(self._path, "".join(page).encode(), last_check=self._require_replaceable)

    def _require_replaceable(self) -> None:
        if self._path.exists():
            with self._path.open("rb") as file:
                if (start := file.read(500)) and _SIGNATURE not in start:
                    raise LogicadError(f"`{self._path}` exists and is not a report; choose another name")

    def _lists(self, fields: dict[str, Any]) -> bool:
        return fields["verdict"] != Verdict.NORMAL and len(self._rejects) < MOST_REJECTS

    def _wants_picture(self, fields: dict[str, Any]) -> bool:
        causes = _violated(fields) or [fields["verdict"]]
        is_rare = any(self._pictured[cause] < _PICTURES_A_CAUSE for cause in causes)
        return self._lists(fields) and self._pictures < MOST_PICTURES * (1 + is_rare)


def _violated(fields: dict[str, Any]) -> list[str]:
    return list(dict.fromkeys(rule for violation in fields["violations"] for rule in violation["rules"]))


def _shrunk(overlay: bytes) -> bytes:
    from PIL import Image

    small = io.BytesIO()
    with Image.open(io.BytesIO(overlay)) as picture:
        picture.thumbnail(_PICTURE_SIZE)
        picture.save(small, "WEBP", quality=70, method=2)
    return small.getvalue()


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _short(value: float) -> str:
    """Four digits, but every digit of an area in pixels, which an exponent would make hard to read."""
    return f"{value:.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def _percent(count: int, total: int) -> str:
    """With as many decimals as it takes for a few not to read as none, nor nearly all as all."""
    decimals = 1
    while 0 < count < total and round(100 * count / total, decimals) in (0, 100):
        decimals += 1
    return f"{100 * count / total:.{decimals}f} %"
