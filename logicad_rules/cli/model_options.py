"""The options of the verbs that use a language model. Each sets the field of `Settings` that has its name."""

import argparse
from dataclasses import fields
from pathlib import Path

from logicad_perception.vlm.settings import LOCAL, Settings
from logicad_rules.cli.numbers import number_in

_SWITCHES = {
    "guidance": "ask for a plain description, without the `ask` steps and the vocabulary",
    "regions": "send the whole photo alone, without crops of zones and `focus` phrases",
    "outlier-filter": "keep every description",
    "shots": "ask for facts without the two worked examples",
    "agreement": "judge by one description, as the paper does; less safe",
    "synonyms": "never ask what an unknown word means",
    "format-embedding": "give no `embedding_score`",
    "reply-cache": "neither read nor write cached replies",
}


def add_endpoint_options(parser: argparse.ArgumentParser) -> None:
    """Those that any request needs."""
    group = parser.add_argument_group("language model", "Set OPENAI_API_KEY, OPENAI_BASE_URL or both.")
    group.add_argument(
        "--model", metavar="NAME", help=f"the vision-language model (default: {Settings.model})"
    )
    add_number(group, "request-timeout", 0.01, 3600, "seconds to wait for one answer")
    add_number(group, "retries", 0, 20, "further tries after a time-out, a 429 or a 5xx")
    add_number(group, "max-tokens", 1, 1_000_000, "the longest answer, with the model's thinking")
    add_number(group, "max-side", 64, 8192, "pixels that a photo is scaled down to")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add_endpoint_options(parser)
    group = parser.add_argument_group("stages of the language model's pipeline")
    add_number(group, "samples", 1, 25, "descriptions of each photo")
    add_number(group, "concurrency", 1, 256, "requests in flight at once")
    group.add_argument(
        "--embeddings",
        metavar="NAME",
        help=f"the endpoint's embedding model, or `{LOCAL}` (default: {Settings.embeddings})",
    )
    group.add_argument(
        "--detector", metavar="NAME", help=f"GroundingDINO's name or folder (default: {Settings.detector})"
    )
    group.add_argument(
        "--good-photo", type=Path, metavar="PHOTO", help="for `embedding_score` and `--propose-focus`"
    )
    group.add_argument(
        "--propose-focus",
        action="store_true",
        help="with no `focus` in the file, have the model choose phrases",
    )
    group.add_argument(
        "--one-image",
        action=argparse.BooleanOptionalAction,
        help="join a photo and its crops into one picture (default: for any server but OpenAI's)",
    )
    for name, effect in _SWITCHES.items():
        group.add_argument(f"--no-{name}", dest=name.replace("-", "_"), action="store_false", help=effect)


def model_settings(arguments: argparse.Namespace) -> Settings:
    given = {field.name: getattr(arguments, field.name, None) for field in fields(Settings)}
    return Settings(**{name: value for name, value in given.items() if value is not None})


def add_number(
    group: argparse._ActionsContainer, name: str, low: float, high: float, meaning: str, default: float = 0
) -> None:
    """`Settings` gives the default, if it has the field."""
    group.add_argument(
        f"--{name}",
        type=number_in(low, high),
        default=getattr(Settings, name.replace("-", "_"), default),
        metavar="N",
        help=f"{meaning} (default: %(default)g)",
    )
