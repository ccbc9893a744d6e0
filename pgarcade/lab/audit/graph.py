"""w = −∂loss/∂log π, read off torch's graph. The graph and every .grad are left as they were."""

import math
from collections import deque
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.autograd.graph import get_gradient_edge

from pgarcade.errors import UsageError
from pgarcade.text import label


class GraphReading(NamedTuple):
    weights: np.ndarray | None  # None if the loss does not depend on the log-probabilities
    keeps_critic: bool | None = False  # the gradient flows through w into V. None if in doubt
    largest: int = 0  # the most numbers in any result between the log-probabilities and the loss


def _tensors(given: Any) -> list[Tensor]:
    if isinstance(given, list | tuple | deque):
        return [tensor for each in given for tensor in _tensors(each)]
    return [given] if isinstance(given, Tensor) else []


def _behind(tensors: Iterable[Tensor], stops: Collection[Any] = ()) -> set[Any]:
    """Every node of the graph that they were computed from, as far back as `stops`."""
    waiting: list[Any] = [get_gradient_edge(x).node for x in tensors if x.requires_grad]
    found = set()
    while waiting:
        if (node := waiting.pop()) is not None and node not in found and node not in stops:
            found.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
    return found


@torch.enable_grad()
def read_graph(loss: Any, log_probs: Any, values: Any) -> GraphReading:
    if not isinstance(loss, Tensor) or loss.numel() != 1:
        raise UsageError("loss must be the one-number tensor that you call backward() on.")
    if not (every := _tensors(log_probs)):
        raise UsageError("log_probs must be the very tensors that the loss was built from.")
    live = [each for each in every if each.requires_grad]
    if not live or not loss.requires_grad:
        return GraphReading(None)
    kept = [(each, each.grad) for each in live if each.retains_grad]
    try:
        slopes = torch.autograd.grad(
            loss, live, retain_graph=True, create_graph=values is not None, allow_unused=True
        )
    except RuntimeError as error:
        raise UsageError(
            "The loss's graph is gone, or has been changed. Call audit before loss.backward() and "
            f"optimizer.step(), or pass weights in place of loss. ({label(error, 80)})"
        ) from error
    for tensor, grad in kept:
        tensor.grad = grad
    by_id = {id(x): slope for x, slope in zip(live, slopes, strict=True) if slope is not None}
    if not by_id:
        return GraphReading(None)
    flat = [by_id[id(x)].flatten() if id(x) in by_id else x.new_zeros(x.numel()) for x in every]
    stops = {get_gradient_edge(each).node for each in live}
    leaves = {node for node in _behind(by_id.values(), stops) if not node.next_functions}
    critics = _behind(_tensors(values), stops) if leaves else set()
    keeps_critic = None if leaves and not critics else bool(leaves & critics)
    is_constant = bool((all_flat := torch.cat(flat).detach()).eq(all_flat[0]).all())
    nodes = _behind([loss], stops) if is_constant or len(live) == 1 else ()
    between = set(stops)
    for node in sorted(nodes, key=lambda node: node._sequence_nr()):
        if any(earlier in between for earlier, _ in node.next_functions):
            between.add(node)
    sizes = (math.prod(about.shape) for node in between - stops for about in node._input_metadata)
    return GraphReading(-all_flat.cpu().double().numpy(), keeps_critic, max(sizes, default=0))
