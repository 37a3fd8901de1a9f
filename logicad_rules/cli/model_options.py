"""The options of the verbs that use a language model."""

import argparse

from logicad_perception.vlm.settings import Settings


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", default=Settings.model, help="the vision-language model (default: %(default)s)"
    )


def model_settings(arguments: argparse.Namespace) -> Settings:
    return Settings(model=arguments.model)
