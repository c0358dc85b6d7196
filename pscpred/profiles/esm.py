"""Run the protein language model ESM-2. Needs the ``esm`` extra.

``transformers`` loads the weights and supplies the layers. The loop over them is ours: it lays
sequences end to end so that no work is spent on padding, stops at the last layer wanted, and adds
up the contact map as it goes instead of keeping every attention matrix.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from itertools import chain, pairwise
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from pscpred import InputError
from pscpred.alphabet import AMINO_ACIDS, LETTERS, checked, encode

MODELS = {  # each with the revision of its weights, on which stored models depend
    "8M": ("facebook/esm2_t6_8M_UR50D", "c731040fcd8d73dceaa04b0a8e6329b345b0f5df"),
    "35M": ("facebook/esm2_t12_35M_UR50D", "6fbf070e65b0b7291e7bbcd451118c216cff79d8"),
    "150M": ("facebook/esm2_t30_150M_UR50D", "a695f6045e2e32885fa60af20c13cb35398ce30c"),
}
WINDOW = 1022  # the longest piece that ESM-2 saw in training
PROFILE_MODEL = "8M"
Numbers = Literal["float32", "bfloat16", "int8"]
_PACK_RESIDUES = 768
# Human ubiquitin: a small domain with a helix and both kinds of sheet.
_ROUNDING_SAMPLE = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


class Reading(NamedTuple):
    """What the model makes of one window of L residues; what was not asked for is empty."""

    states: dict[int, np.ndarray]  # by layer number, each L x width
    contacts: np.ndarray  # L x L probabilities that two residues touch
    log_probabilities: np.ndarray  # L x 20


def windows(sequence: str, overlap: int = 0) -> dict[int, str]:
    """Cover a sequence with the fewest windows of near-equal length, keyed by where they start.

    >>> {start: len(window) for start, window in windows("A" * 1400, overlap=256).items()}
    {0: 828, 572: 828}
    """
    rest = len(sequence) - overlap
    count = max(1, -(-rest // (WINDOW - overlap)))
    edges = [rest * number // count for number in range(count + 1)]
    return {start: sequence[start : stop + overlap] for start, stop in pairwise(edges)}


def fastest_numbers() -> Numbers:
    """Return the quickest number type that this hardware has for large matrix products."""
    import torch

    if torch.cuda.is_available():
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"
    if torch.cpu.get_capabilities().get("avx512_bf16"):
        return "bfloat16"
    return "int8" if torch.backends.cpu.get_cpu_capability().startswith("AVX") else "float32"


class _Network(NamedTuple):
    model: Any
    tokens: np.ndarray  # of LETTERS, then of the start and the end of a sequence
    products: list[list[Any]]  # by layer: into and out of attention, into and out of the hidden
    dtype: Any  # of what goes into those products


@cache
def _load(size: str, numbers: Numbers | None) -> _Network:
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError('ESM-2 needs the esm extra: run pip install ".[esm]" in the repository')
    import torch
    from transformers import AutoTokenizer, EsmForMaskedLM
    from transformers.utils import logging

    from pscpred.profiles.eight_bit import EightBitLinear

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    name, revision = MODELS[size]
    try:
        model = EsmForMaskedLM.from_pretrained(name, revision=revision).eval().requires_grad_(False)
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    except OSError as error:
        if path := getattr(error.__cause__ or error, "filename", None):
            raise InputError(f"{path}: cannot store {name} there; HF_HOME moves it") from error
        raise InputError(
            f"could not download {name} from huggingface.co; `--method sequence` needs no download"
        ) from error
    numbers = numbers or fastest_numbers()
    if torch.cuda.is_available() and numbers != "int8":
        model.cuda()
    # Only the large products are rounded; the running state stays in float32.
    dtype = torch.bfloat16 if numbers == "bfloat16" else torch.float32
    products = []
    for layer in model.esm.encoder.layer:
        block = layer.attention.self
        for kind in ("weight", "bias"):  # one product for query, key and value
            parts = [getattr(each, kind) for each in (block.query, block.key, block.value)]
            getattr(block.query, kind).data = torch.cat(parts)
        rest = (layer.attention.output, layer.intermediate, layer.output)
        linears = [block.query, *(each.dense for each in rest)]
        products.append([EightBitLinear(x) if numbers == "int8" else x.to(dtype) for x in linears])
    tokens = np.array(tokenizer.convert_tokens_to_ids([*LETTERS, "<cls>", "<eos>"]))
    network = _Network(model, tokens, products, dtype)
    if numbers == "int8":
        _forward(network, [_ROUNDING_SAMPLE], [len(products)], contacts=False, residues=False)
    return network


def read(
    sequences: Sequence[str],
    size: str,
    summarise: Callable[[Reading], Any],
    *,
    layers: Sequence[int] = (),
    contacts: bool = False,
    residues: bool = False,
    numbers: Numbers | None = None,
) -> list[list[Any]]:
    """Return, for each sequence in order, ``summarise`` of each of its windows.

    Parameters
    ----------
    size
        A key of :data:`MODELS`.
    layers
        The layers, counted from 1, whose output is wanted.
    contacts, residues
        Whether the contact map, and the probabilities of the amino acids, are wanted.
    numbers
        The number type of the large products; by default the environment variable
        ``PSCPRED_NUMBERS``, or else :func:`fastest_numbers`.
    """
    if (chosen := numbers or os.environ.get("PSCPRED_NUMBERS")) and chosen not in get_args(Numbers):
        raise InputError(f"PSCPRED_NUMBERS must be float32, bfloat16 or int8, not {chosen!r}")
    network = _load(size, chosen)
    covers = map(windows, checked(sequences))
    pieces = [(owner, piece) for owner, cover in enumerate(covers) for piece in cover.values()]
    ends = np.cumsum([len(piece) for _, piece in pieces]) // _PACK_RESIDUES
    packs = np.split(np.arange(len(pieces)), np.flatnonzero(np.diff(ends)) + 1)

    def work(pack: np.ndarray) -> list[Any]:
        readings = _forward(network, [pieces[i][1] for i in pack], layers, contacts, residues)
        return [summarise(reading) for reading in readings]

    found: list[list[Any]] = [[] for _ in sequences]
    summaries = chain.from_iterable(_side_by_side(work, packs, network.model.device.type == "cpu"))
    for (owner, _), summary in zip(pieces, summaries, strict=True):
        found[owner].append(summary)
    return found


def _side_by_side(work: Callable[[Any], Any], packs: list[Any], on_processor: bool) -> list[Any]:
    """Give each core a pack of its own, which is quicker than splitting every operation."""
    import torch

    cores = torch.get_num_threads()
    workers = min(cores, len(packs), 8) if on_processor else 1

    def start() -> None:
        torch.set_num_threads(cores // workers)
        torch.set_flush_denormal(True)  # vanishing attention weights are slow; this thread only

    pool = ThreadPoolExecutor(workers, initializer=start)
    try:
        return list(pool.map(work, packs))
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)


def _forward(
    network: _Network, pieces: list[str], layers: Sequence[int], contacts: bool, residues: bool
) -> list[Reading]:
    import torch

    model, tokens, products, dtype = network
    config, device = model.config, model.device
    heads, sizes = config.num_attention_heads, [len(piece) + 2 for piece in pieces]
    ids = np.concatenate([tokens[[-2, *encode(piece).tolist(), -1]] for piece in pieces])
    # ESM-2 was trained with 12% of its input masked out, and scales unmasked input to match.
    state = 0.88 * model.esm.embeddings.word_embeddings(torch.as_tensor(ids, device=device))
    head_width = config.hidden_size // heads
    frequencies = 10_000 ** -(torch.arange(0, head_width, 2, device=device) / head_width)
    frequencies = frequencies.half().float()  # as rounded in training
    angles = torch.cat([torch.arange(n, device=device) for n in sizes])[:, None, None] * frequencies
    cos, sin = angles.cos().repeat(1, 1, 2), torch.cat([-angles.sin(), angles.sin()], dim=-1)

    def rotated(vectors: Any) -> Any:
        turned = torch.addcmul(vectors * cos, vectors.roll(head_width // 2, dims=-1), sin)
        return turned.to(vectors.dtype)

    regression = model.esm.contact_head.regression
    head_weights = regression.weight.view(-1, heads)
    maps = [torch.zeros(n - 2, n - 2, device=device) for n in sizes] if contacts else []
    kept = {}
    # One buffer for all attention, since fresh memory of this size is slow to get.
    room = torch.empty(heads * max(sizes) ** 2, dtype=dtype, device=device)
    depth = config.num_hidden_layers if contacts or residues else max(layers)
    for index, layer in enumerate(model.esm.encoder.layer[:depth]):
        into_attention, out_of_attention, into_hidden, out_of_hidden = products[index]
        normed = layer.attention.LayerNorm(state).to(dtype)
        query, key, value = into_attention(normed).view(-1, 3, heads, head_width).unbind(1)
        projected = (rotated(query * head_width**-0.5), rotated(key), value)
        mixed = []
        for piece, (q, k, v) in enumerate(
            zip(*(part.transpose(0, 1).split(sizes, dim=1) for part in projected), strict=True)
        ):
            attention = room[: heads * sizes[piece] ** 2].view(heads, sizes[piece], -1)
            torch.softmax(torch.bmm(q, k.transpose(1, 2), out=attention), dim=-1, out=attention)
            mixed.append((attention @ v).transpose(0, 1))
            if contacts:
                maps[piece] += _contact_evidence(attention, head_weights[index])
        if index + 1 == depth and not residues and depth not in layers:
            break  # only this layer's attention was wanted
        state += out_of_attention(torch.cat(mixed).flatten(1))
        hidden = into_hidden(layer.LayerNorm(state).to(dtype))
        state += out_of_hidden(torch.nn.functional.gelu(hidden))
        if index + 1 in layers:
            kept[index + 1] = state.cpu().numpy().copy()

    log_probabilities = np.empty((len(ids), 0))
    if residues:
        logits = model.lm_head(model.esm.encoder.emb_layer_norm_after(state))
        log_probabilities = logits[:, tokens[: len(AMINO_ACIDS)]].log_softmax(-1).cpu().numpy()
    maps = [torch.sigmoid(half + half.T + regression.bias).cpu().numpy() for half in maps]
    spans = [slice(end - n + 1, end - 1) for n, end in zip(sizes, np.cumsum(sizes), strict=True)]
    return [
        Reading(
            {number: values[span] for number, values in kept.items()},
            maps[piece] if contacts else np.empty((0, 0)),
            log_probabilities[span],
        )
        for piece, span in enumerate(spans)
    ]


def _contact_evidence(attention: Any, weights: Any) -> Any:
    """One layer's term in ESM's contact regression, before it is added to its transpose.

    Each head is corrected by its average product, a matrix of rank one, so the sum over heads
    needs no second copy of the attention.
    """
    inner = attention[:, 1:-1, 1:-1].float()
    totals = inner.sum(1) + inner.sum(2)
    scaled = totals * (weights / totals.sum(1).clamp(min=1e-12))[:, None]
    return (weights @ inner.flatten(1)).view(inner.shape[1:]) - scaled.T @ totals / 2
