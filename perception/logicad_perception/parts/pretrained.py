"""The two published models, each at a fixed revision."""

import logging
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from logicad_rules import LogicadError
from logicad_rules.sources import file_sha256

LOG = logging.getLogger("logicad_perception")


@dataclass(frozen=True)
class Pretrained:
    name: str
    revision: str

    def weights(self) -> Path:
        """The weights in the Hugging Face cache, beside their configuration. Both are downloaded once."""
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils.tqdm import tqdm

        name = self.name

        class Progress(tqdm):
            # A bar that is not shown does not count.
            done = 0.0

            def update(self, n: float | None = 1) -> None:
                self.done += n or 0
                LOG.info("downloading %s: %d of %d MB", name, self.done / 1e6, (self.total or 0) / 1e6)
                super().update(n)

        try:
            hf_hub_download(self.name, "config.json", revision=self.revision)
            weights = partial(hf_hub_download, self.name, "model.safetensors", revision=self.revision)
            return Path(weights(tqdm_class=Progress))
        except OSError as error:
            raise LogicadError(
                f"cannot download the model `{self.name}`: check the connection, or run "
                "`logicad-rules prepare` on a machine that is online and copy its cache folder here"
            ) from error

    def sha256(self) -> str:
        return file_sha256(self.weights())


BACKBONE = Pretrained("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056")
SEGMENTER = Pretrained("facebook/sam2.1-hiera-tiny", "de431c4043854a71d8101e17995dfe596bf101a5")

# The channel statistics that both were trained with, for values from 0 to 1.
MEAN = (0.485, 0.456, 0.406)
DEVIATION = (0.229, 0.224, 0.225)
