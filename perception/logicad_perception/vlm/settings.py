"""How the language model is used."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    model: str = "gpt-4o"
    concurrency: int = 8
