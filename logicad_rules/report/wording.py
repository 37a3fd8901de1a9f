"""What every kind of report says in the same words."""


def beside_limit(value: float, limit: str) -> str:
    """Such as `5.69, must be in -2 .. 2`."""
    return f"{value:.10g}, must be {limit.removeprefix('= ')}"
