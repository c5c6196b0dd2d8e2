"""Embeddings as the memory stores them: float32 bytes, under the name of the model that made them."""

import asyncio
from collections.abc import Sequence
from typing import Protocol

from appliance.models.embedder import Embedder


class VectoriserError(Exception):
    pass


class Vectoriser(Protocol):
    name: str

    async def vectors(self, texts: Sequence[str]) -> list[bytes]: ...


class LocalVectoriser:
    def __init__(self, name: str, embedder: Embedder) -> None:
        self.name, self.embedder = name, embedder

    async def vectors(self, texts: Sequence[str]) -> list[bytes]:
        if len(texts) == 1:
            return [(await asyncio.to_thread(self.embedder.embed_one, texts[0])).tobytes()]
        return [vector.tobytes() for vector in await asyncio.to_thread(self.embedder.embed, texts)]
