"""Tunes a low-rank delta of the embedder for several heads at once. Only this needs torch.

It starts from the device's own 8-bit weights, so the delta fits what it is later added to.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from random import Random

import torch
from torch.nn import functional

from appliance.language.understanding.classifier import unpunctuated
from appliance.language.understanding.tuning import Deltas, Tuning
from appliance.models.ctranslate2_file import ModelFile
from appliance.models.embedder import TOKEN_TABLE, Embedder
from trainer.examples import Lesson

_LAYERS, _TUNED_LAYERS, _ATTENTION_HEADS, _EPSILON = 12, 9, 12, 1e-12
_LINEARS = ("self_attention/linear_0", "self_attention/linear_1", "ffn/linear_0", "ffn/linear_1")
_RANK, _EPOCHS, _RATE, _HEADS_RATE, _WARMING_SHARE = 32, 4, 1.5e-3, 5e-3, 0.05
_GENTLE_PACE = 0.4
_BATCH_LINES, _MOST_TOKENS, _LENGTHS_A_STEP = 24, 40, 2
_SHARPNESS = 8.0  # A unit vector alone would give too flat a softmax.
_SMOOTHING, _DROPOUT = 0.02, 0.1
_IGNORED = -100


class _Encoder:
    def __init__(self, model: ModelFile, start: Deltas) -> None:
        self._weights = {name: torch.tensor(model.floats(name)) for name in model.variables if "/" in name}
        self.deltas = {}
        for layer, linear in product(range(_LAYERS - _TUNED_LAYERS, _LAYERS), _LINEARS):
            rows, columns = self._weights[name := f"encoder/layer_{layer}/{linear}/weight"].shape
            fresh = torch.zeros(rows, _RANK), torch.randn(_RANK, columns) / columns**0.5
            up, down = map(torch.tensor, start[name]) if start else fresh
            self.deltas[name] = up.requires_grad_(), down.requires_grad_()

    def __call__(self, ids: torch.Tensor) -> torch.Tensor:
        """The lines are all of one length, as padding would double the work."""
        states = self._weights[TOKEN_TABLE][ids] + self._weights["encoder/position_encodings/encodings"][: ids.shape[1]]
        states = functional.dropout(self._norm("encoder/layernorm_embedding", states), _DROPOUT)
        for layer in range(_LAYERS):
            attention, feed = f"encoder/layer_{layer}/self_attention", f"encoder/layer_{layer}/ffn"
            parts = self._linear(f"{attention}/linear_0", states).view(*ids.shape, 3, _ATTENTION_HEADS, -1)
            mixed = functional.scaled_dot_product_attention(*parts.permute(2, 0, 3, 1, 4)).transpose(1, 2).flatten(2)
            states = self._norm(f"{attention}/layer_norm", states + self._linear(f"{attention}/linear_1", mixed))
            wide = functional.gelu(self._linear(f"{feed}/linear_0", states))
            states = self._norm(f"{feed}/layer_norm", states + self._linear(f"{feed}/linear_1", wide))
        return functional.normalize(states.mean(dim=1))

    def _linear(self, name: str, states: torch.Tensor) -> torch.Tensor:
        output = functional.linear(states, self._weights[f"{name}/weight"], self._weights[f"{name}/bias"])
        if factors := self.deltas.get(f"{name}/weight"):
            output = output.flatten(0, 1).addmm_(states.flatten(0, 1) @ factors[1].T, factors[0].T).view_as(output)
        return output

    def _norm(self, name: str, states: torch.Tensor) -> torch.Tensor:
        gamma, beta = self._weights[f"{name}/gamma"], self._weights[f"{name}/beta"]
        return functional.layer_norm(states, gamma.shape, gamma, beta, _EPSILON)


def tune(embedder: Embedder, lessons: Callable[[], Sequence[Lesson]], random: Random, start: Tuning | None) -> Tuning:
    """`lessons` gives one epoch's, which may differ from the last's. From a `start`, there is one gentle epoch."""
    torch.set_num_threads(1)  # Its batches are too small to share.
    torch.manual_seed(random.getrandbits(32))
    encoder = _Encoder(embedder.model_file(), start.deltas if start else {})
    epochs, pace = ([lessons()], _GENTLE_PACE) if start else ([lessons() for _ in range(_EPOCHS)], 1.0)
    taught = {(head, label) for epoch in epochs for lesson in epoch for head, (label, _) in lesson.labels.items()}
    labels = {head: sorted(label for own, label in taught if own == head) for head, _ in sorted(taught)}
    width = embedder.embed_one("").size
    heads = {
        head: (torch.tensor(start.heads[head]) / _SHARPNESS if start else torch.zeros(width, len(own))).requires_grad_()
        for head, own in labels.items()
    }
    factors = [factor for pair in encoder.deltas.values() for factor in pair]
    optimiser = torch.optim.AdamW([{"params": factors}, {"params": list(heads.values()), "lr": _HEADS_RATE}], _RATE)
    batches = [batch for epoch in epochs for batch in _batches(epoch, embedder, random)]
    steps, began, losses = len(batches) / _LENGTHS_A_STEP, time.monotonic(), []
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda n: pace * min(n / steps / _WARMING_SHARE, 1 - n / steps)
    )
    for number, (ids, batch) in enumerate(batches, 1):
        embeddings = encoder(torch.tensor(ids))
        loss = torch.stack([_loss(_SHARPNESS * embeddings @ heads[h], h, labels[h], batch) for h in heads]).sum()
        loss.backward()
        losses.append(loss.item())
        if not number % _LENGTHS_A_STEP:
            torch.nn.utils.clip_grad_norm_(factors, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        if not number % 100:
            minutes = (time.monotonic() - began) / 60
            print(f"{number} of {len(batches)}, {minutes:.1f} min: loss {sum(losses[-100:]) / 100:.3f}", flush=True)
    return Tuning(
        embedder.checksum,
        {name: (up.detach().numpy(), down.detach().numpy()) for name, (up, down) in encoder.deltas.items()},
        {head: _SHARPNESS * weights.detach().numpy() for head, weights in heads.items()},
    )


def _batches(
    lessons: Sequence[Lesson], embedder: Embedder, random: Random
) -> Iterator[tuple[list[list[int]], list[Lesson]]]:
    by_length = defaultdict(list)
    for lesson in random.sample(lessons, len(lessons)):
        if len(ids := embedder.ids(unpunctuated(lesson.text))) <= _MOST_TOKENS:
            by_length[len(ids)].append((ids, lesson))
    batches = [own[at : at + _BATCH_LINES] for own in by_length.values() for at in range(0, len(own), _BATCH_LINES)]
    for batch in random.sample(batches, len(batches)):
        yield [ids for ids, _ in batch], [lesson for _, lesson in batch]


def _loss(scores: torch.Tensor, head: str, labels: Sequence[str], batch: Sequence[Lesson]) -> torch.Tensor:
    taught = [lesson.labels.get(head) for lesson in batch]
    targets = torch.tensor([labels.index(each[0]) if each else _IGNORED for each in taught])
    losses = functional.cross_entropy(scores, targets, reduction="none", label_smoothing=_SMOOTHING)
    return losses @ torch.tensor([each[1] if each else 0.0 for each in taught]) / _BATCH_LINES
