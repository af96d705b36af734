"""Optional embeddings: made in the background, stored, and never the cause of a failed turn."""

import asyncio
import logging
from collections.abc import Sequence
from itertools import batched, groupby, islice
from time import monotonic

import numpy as np
from langchain_core.embeddings import Embeddings
from numpy.typing import NDArray

from staffdesk.memory.recall.history import Piece
from staffdesk.persistence import archive
from staffdesk.persistence.database import Database

Floats = NDArray[np.float32]

_QUESTION_SECONDS, _BATCH_SECONDS, _REST_SECONDS = 2, 120, 30
_BATCH = 10  # the most that DashScope takes in a call
_PAGE = 500  # messages whose stored vectors are read at once
_ENOUGH = 8  # vectors, below which none can be said to stand out

log = logging.getLogger(__name__)


class Vectors:
    """Unit vectors for the first `count` pieces of a history."""

    def __init__(self) -> None:
        self.count = 0
        self._matrix: Floats = np.zeros((0, 0), np.float32)

    @property
    def nbytes(self) -> int:
        return self._matrix.nbytes

    def extend(self, vectors: Floats) -> None:
        end = self.count + len(vectors)
        if end > len(self._matrix):
            larger = np.zeros((end + end // 4, vectors.shape[1]), np.float32)
            if self.count:
                larger[: self.count] = self._matrix[: self.count]
            self._matrix = larger
        self._matrix[self.count : end] = vectors
        self.count = end

    def likeness(self, question: Floats, pieces: int) -> NDArray[np.float64] | None:
        """In standard deviations from the mean; 0 for a piece that has no vector yet."""
        if self.count < _ENOUGH or self._matrix.shape[1] != len(question):
            return None
        # einsum, because BLAS would keep a thread spinning on every core.
        cosines = np.einsum("pd,d->p", self._matrix[: self.count], question)
        scores = np.zeros(pieces)
        scores[: self.count] = (cosines - cosines.mean()) / (cosines.std() or 1)
        return scores


class Embedder:
    """After a failure it rests for a while, and recall goes by words alone."""

    def __init__(self, database: Database, embeddings: Embeddings) -> None:
        self._database, self._embeddings = database, embeddings
        described = (getattr(embeddings, key, "") for key in ("model", "model_name", "dimensions"))
        self._model = f"{type(embeddings).__name__} {' '.join(map(str, described))}"[:200]
        self._resting_until = 0.0

    @property
    def resting(self) -> bool:
        return monotonic() < self._resting_until

    async def question(self, text: str) -> Floats | None:
        if self.resting:
            return None
        try:
            async with asyncio.timeout(_QUESTION_SECONDS):
                return _unit(await self._embeddings.aembed_query(text))
        except Exception as error:
            self._rest(error)
            return None

    async def fill(self, vectors: Vectors, pieces: Sequence[Piece]) -> None:
        """Give every piece its vector: the stored one, or else a new one, which is then stored."""
        try:
            while vectors.count < len(pieces):
                by_message = groupby(pieces[vectors.count :], lambda piece: piece.row.id)
                texts = {n: [p.text for p in group] for n, group in islice(by_message, _PAGE)}
                bodies = await self._database.read(archive.stored_vectors, self._model, list(texts))
                missing = [n for n in texts if n not in bodies]
                for batch in batched(missing, _BATCH, strict=False):
                    bodies |= await self._make({n: texts[n] for n in batch})
                page = [np.frombuffer(bodies[n], "<f2").reshape(len(texts[n]), -1) for n in texts]
                vectors.extend(np.concatenate(page, dtype=np.float32))
        except Exception as error:
            self._rest(error)

    async def _make(self, texts: dict[int, list[str]]) -> dict[int, bytes]:
        flat, made = [text for message in texts.values() for text in message], []
        for batch in batched(flat, _BATCH, strict=False):
            async with asyncio.timeout(_BATCH_SECONDS):
                made += await self._embeddings.aembed_documents(list(batch))
        rows = iter(_unit(made).astype("<f2"))
        bodies = {n: b"".join([next(rows).tobytes() for _ in texts[n]]) for n in texts}
        await self._database.write(archive.store_vectors, self._model, bodies)
        return bodies

    def _rest(self, error: Exception) -> None:
        self._resting_until = monotonic() + _REST_SECONDS
        # Only its type: a provider's error may repeat the text that it was sent.
        log.warning("Embedding failed (%s); recall goes by words for now.", type(error).__name__)


def _unit(values: list[float] | list[list[float]]) -> Floats:
    vectors = np.nan_to_num(np.array(values, np.float32))
    vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9
    return vectors
