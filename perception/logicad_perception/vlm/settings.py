"""What a user may choose about the language model. Only the environment sets the endpoint and its key."""

from dataclasses import dataclass
from pathlib import Path

DETECTOR = "IDEA-Research/grounding-dino-tiny"
LOCAL = "local"


@dataclass(frozen=True)
class Settings:
    model: str = "gpt-6.1-terra"
    # The endpoint's embedding model, or `LOCAL`.
    embeddings: str = "text-embedding-3-large"
    detector: str = DETECTOR
    # Stands in for the rule file's reference with no marks.
    good_photo: Path | None = None
    samples: int = 3

    guidance: bool = True
    regions: bool = True
    propose_focus: bool = False
    outlier_filter: bool = True
    shots: bool = True
    agreement: bool = True
    synonyms: bool = True
    format_embedding: bool = True

    # Requests in flight at once, over all photos.
    concurrency: int = 8
    request_timeout: float = 300.0
    retries: int = 2
    # Of one answer, with the model's thinking.
    max_tokens: int = 16384
    max_side: int = 1536
    # Whether a photo and its crops are joined. By default they are, for any server but OpenAI's.
    one_image: bool | None = None
    reply_cache: bool = True
