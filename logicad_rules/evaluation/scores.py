"""Labelled results, to figures. `unknown` counts as a reject, as it does on a line."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from logicad_rules.engine.result import Verdict
from logicad_rules.evaluation.labels import Label
from logicad_rules.report.inspection import Inspection

# As the JSON of `eval --format json`.
Figures = dict[str, Any]

_MOST_NOTES = 20


class Trial(NamedTuple):
    """Only an input that could not be read has no label."""

    label: Label | None
    inspection: Inspection


class _Judged(NamedTuple):
    input: str
    folder: str
    good: bool
    verdict: Verdict
    rules: tuple[str, ...]
    reason: str | None
    score: float | None
    embedding_score: Any

    @property
    def rejected(self) -> bool:
        return self.verdict is not Verdict.NORMAL


def figures(trials: Sequence[Trial], rules: Sequence[str]) -> Figures:
    """An error says nothing of the rules, so it is listed and not scored."""
    judged, errors = [], []
    tokens: Counter[str] = Counter()
    for label, result in trials:
        details = dict[str, Any](result.details)
        tokens.update(details.get("tokens", {}))
        if label is None or result.verdict is Verdict.ERROR:
            errors.append({"input": result.input, "reason": result.reason})
            continue
        outcome = result.verdict, result.violated, result.reason, result.score, details.get("embedding_score")
        judged.append(_Judged(result.input, label.folder, label.good, *outcome))
    good = [each for each in judged if each.good]
    folders: dict[str, list[_Judged]] = {}
    for each in sorted(judged, key=lambda each: (not each.good, each.folder)):
        folders.setdefault(each.folder, []).append(each)
    return {
        **_overall(judged),
        "by_folder": {name: _folder(members, good) for name, members in folders.items()},
        "by_rule": {rule: _rule(rule, judged) for rule in rules},
        "mistakes": [_mistake(each) for each in judged if each.good == each.rejected],
        "errors": errors,
        "tokens": dict(tokens) or None,
    }


def perception_notes(trials: Sequence[Trial]) -> list[str]:
    """A stage that could not run changes the figures, so what it said of itself stands beside them."""
    notes: Counter[str] = Counter()
    for _, inspection in trials:
        details = dict[str, Any](inspection.details)
        notes.update(dict.fromkeys(details.get("notes", ()), 1))
        if details.get("embedding_score", 0) is None:
            notes["`embedding_score` is not scored, since some products have none"] += 1
    return [f"{note} ({count} of {len(trials)})" for note, count in notes.most_common(_MOST_NOTES)]


def _overall(judged: Sequence[_Judged]) -> Figures:
    good = sum(each.good for each in judged)
    bad = len(judged) - good
    escapes = sum(not each.good and not each.rejected for each in judged)
    false_rejects = sum(each.good and each.rejected for each in judged)
    return {
        "good": good,
        "bad": bad,
        "escapes": escapes,
        "false_rejects": false_rejects,
        "unknowns": sum(each.verdict is Verdict.UNKNOWN for each in judged),
        "f1": _f1(bad - escapes, escapes + false_rejects) if good and bad else None,
        "f1_rejecting_everything": _f1(bad, good) if good and bad else None,
        **_ranking(judged, lambda each: each.score),
        **_ranking(judged, lambda each: each.embedding_score, prefix="embedding_"),
    }


def _f1(caught: int, mistakes: int) -> float:
    return _percent(2 * caught / (2 * caught + mistakes))


def _ranking(
    judged: Sequence[_Judged], score: Callable[[_Judged], float | None], prefix: str = ""
) -> Figures:
    """Nothing unless every product has the score, since those that lack it are seldom a fair sample."""
    auroc = f1_max = None
    truth, scores = [not each.good for each in judged], [score(each) for each in judged]
    if len(set(truth)) == 2 and None not in scores:
        from sklearn.metrics import precision_recall_curve, roc_auc_score

        auroc = _percent(roc_auc_score(truth, scores))
        precisions, recalls, _ = precision_recall_curve(truth, scores)
        f1_max = _percent(max(2 * p * r / (p + r) for p, r in zip(precisions, recalls, strict=True) if p + r))
    return {f"{prefix}auroc": auroc, f"{prefix}f1_max": f1_max}


def _folder(members: list[_Judged], good: list[_Judged]) -> Figures:
    """A defect folder is scored against all the good products, as MVTec's papers do."""
    verdicts = Counter(each.verdict for each in members)
    against_good = _overall([*good, *members])
    return {
        "good": members[0].good,
        **{verdict.value: verdicts[verdict] for verdict in Verdict if verdict is not Verdict.ERROR},
        **{name: value for name, value in against_good.items() if "f1" in name or "auroc" in name},
    }


def _rule(rule: str, judged: Sequence[_Judged]) -> Figures:
    rejected = [each for each in judged if rule in each.rules]
    return {
        "bad": sum(not each.good for each in rejected),
        "bad_alone": sum(not each.good and each.rules == (rule,) for each in rejected),
        "good": sum(each.good for each in rejected),
    }


def _mistake(each: _Judged) -> Figures:
    return {
        "input": each.input,
        "mistake": "false reject" if each.good else "escape",
        "verdict": each.verdict.value,
        "rules": each.rules,
        "reason": each.reason,
    }


def _percent(share: float) -> float:
    return round(100 * float(share), 2)
