"""The gradient-descent loop that the PyTorch recipes share: seeded, resumable, on a GPU if any."""

import hashlib
import logging
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

log = logging.getLogger(__name__)
Batch = TypeVar("Batch")
CHECKPOINT_SECONDS = 120
WARMUP_SHARE = 0.04


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    on_gpu = device.type == "cuda"
    native = torch.cuda.is_bf16_supported() if on_gpu else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def length_batches(lengths: Sequence[int], tokens: int, rng: random.Random) -> list[list[int]]:
    """Shuffled batches of rows of like length, about `tokens` each, so that little is padding."""
    order = sorted(range(len(lengths)), key=lambda row: (lengths[row], rng.random()))
    batches: list[list[int]] = [[]]
    for row in order:
        if batches[-1] and (len(batches[-1]) + 1) * lengths[row] > tokens:
            batches.append([])
        batches[-1].append(row)
    rng.shuffle(batches)
    return batches


def checkpoint_for(output: Path, *run: object) -> Path:
    """A hidden file beside `output`, which only a run with the same options and data resumes."""
    identity = hashlib.sha256(msgspec.msgpack.encode(run)).hexdigest()[:12]
    return output.with_name(f".checkpoint-{identity}")


def fit(
    network: nn.Module,
    optimizers: Sequence[Optimizer],
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], Tensor],
    checkpoint: Path,
) -> None:
    """One step per batch with warm-up and linear decay, continuing from `checkpoint` if it exists.

    Gradients are clipped for the first optimizer's parameters.
    """
    device = next(network.parameters()).device
    trained = {name: each for name, each in network.named_parameters() if each.requires_grad}
    peaks = [[group["lr"] for group in each.param_groups] for each in optimizers]
    clipped = [each for group in optimizers[0].param_groups for each in group["params"]]
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        network.load_state_dict(saved["network"], strict=False)
        for optimizer, state in zip(optimizers, saved["optimizers"], strict=True):
            optimizer.load_state_dict(state)
        done = saved["step"]
        log.info("resuming at step %d of %d", done, len(batches))

    network.train()
    saved_at, losses = time.monotonic(), []
    for step, batch in enumerate(batches[done:], done + 1):
        progress = (step - 0.5) / len(batches)
        share = min(progress / WARMUP_SHARE, (1 - progress) / (1 - WARMUP_SHARE))
        for optimizer, rates in zip(optimizers, peaks, strict=True):
            for group, peak in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = peak * share
        torch.manual_seed(step)
        with mixed_precision(device):
            loss = loss_of(batch)
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(clipped, 1.0)
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
        losses.append(loss.item())
        if step % 50 == 0 or step == len(batches):
            log.info("step %d of %d, loss %.4f", step, len(batches), sum(losses) / len(losses))
            losses.clear()
        if time.monotonic() - saved_at > CHECKPOINT_SECONDS or step == len(batches):
            states = [optimizer.state_dict() for optimizer in optimizers]
            partial = checkpoint.with_suffix(".partial")
            torch.save({"network": trained, "optimizers": states, "step": step}, partial)
            partial.replace(checkpoint)
            saved_at = time.monotonic()
    network.eval()
