"""Rule files of any size."""

from itertools import pairwise


def kit(rules, *, linked=False):
    """A range for each part. If `linked`, half of the rules tie each part to the next, and all to a total."""
    parts = [f"part_{n}" for n in range(rules // 2 if linked else rules)]
    lines = [
        f"sort item: {', '.join(parts)}",
        f"predicate has(item, number) functional default 0 closed {{{', '.join(parts)}}}",
        *(f"rule enough_{part}: has({part}) in 1 .. {4 + n % 3}" for n, part in enumerate(parts)),
    ]
    if linked:
        lines += [f"rule after_{a}: has({a}) >= 3 -> has({b}) <= 2" for a, b in pairwise(parts)]
        lines.append(f"rule total: sum(x in item: has(x)) = {2 * len(parts)}")
    lines += [
        f"example two_of_each passes: {'; '.join(f'has({part}, 2)' for part in parts)}",
        "property none_is_missing: forall x in item: has(x, irrel)",
        f"property fits_the_box: sum(x in item: has(x)) <= {6 * len(parts)}",
    ]
    return "\n".join(lines) + "\n"
