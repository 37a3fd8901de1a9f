"""Local models, through `transformers`."""

from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

from logicad_rules import LogicadError, MissingExtra

T = TypeVar("T")

# Neither the imports of `transformers` nor its tokenisers may be used by two threads at once.
_ONE_AT_A_TIME = Lock()


class LocalModel:
    """Loaded on first use, on a GPU if there is one. A failure to load is kept, and raised each time."""

    def __init__(self, name: str, auto_class: str, feature: str) -> None:
        self.name = name
        self._auto_class = auto_class
        self._feature = feature
        self._loaded: tuple[Any, Any] | LogicadError | None = None

    def run(self, use: Callable[[Any, Any], T]) -> T:
        """`use` gets the processor and the model."""
        with _ONE_AT_A_TIME:
            self._loaded = self._loaded or self._load()
            if isinstance(self._loaded, LogicadError):
                raise self._loaded.with_traceback(None)
            import torch

            with torch.inference_mode():
                return use(*self._loaded)

    def _load(self) -> tuple[Any, Any] | LogicadError:
        if not (find_spec("torch") and find_spec("transformers")):
            return MissingExtra(self._feature, "vision")
        # The cache comes first: offline, each file that is looked for on the hub costs a round of retries.
        for local_files_only in (True, False):
            with suppress(OSError, ValueError):
                return self._from_pretrained(local_files_only=local_files_only)
        return LogicadError(f"cannot download or load the model `{self.name}`")

    def _from_pretrained(self, **where: Any) -> tuple[Any, Any]:
        from huggingface_hub import hf_hub_download

        # This fails in a moment, where importing torch first would take seconds.
        if not Path(self.name).is_dir():
            hf_hub_download(self.name, "config.json", **where)
        import torch
        import transformers

        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        processor = transformers.AutoProcessor.from_pretrained(self.name, **where)  # type: ignore[no-untyped-call]
        model = getattr(transformers, self._auto_class).from_pretrained(
            self.name, use_safetensors=True, **where
        )
        return processor, model.to(
            torch.accelerator.current_accelerator(check_available=True) or "cpu"
        ).eval()
