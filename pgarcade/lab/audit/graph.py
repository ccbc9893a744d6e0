"""w = −∂loss/∂log π, read off torch's graph. The graph and every .grad are left as they were."""

from collections import deque
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.autograd.graph import Node, get_gradient_edge

from pgarcade.errors import UsageError
from pgarcade.text import label


class GraphReading(NamedTuple):
    weights: np.ndarray | None  # None if the loss does not depend on the log-probabilities
    keeps_critic: bool | None = False  # the gradient flows through w into V. None if in doubt
    largest: int = 0  # the most numbers in any result between the log-probabilities and the loss


@torch.enable_grad()
def read_graph(loss: object, log_probs: object, values: object) -> GraphReading:
    if not isinstance(loss, Tensor) or loss.numel() != 1:
        raise UsageError("loss must be the one-number tensor that you call backward() on.")
    given = _tensors_in(log_probs)
    if not given:
        raise UsageError("log_probs must be the very tensors that the loss was built from.")
    in_graph = [tensor for tensor in given if tensor.requires_grad]
    if not in_graph or not loss.requires_grad:
        return GraphReading(weights=None)

    # The gradients need a graph of their own only to show whether they depend on V.
    gradients = _gradients(loss, in_graph, create_graph=values is not None)
    if not gradients:
        return GraphReading(weights=None)
    flat = _end_to_end(gradients, given)

    log_prob_nodes = {get_gradient_edge(tensor).node for tensor in in_graph}
    keeps_critic = _keeps_critic(gradients.values(), _tensors_in(values), log_prob_nodes)

    # The search for a broadcast is slow on a long list of tensors, so there it needs a reason.
    largest = 0
    if len(in_graph) == 1 or flat.eq(flat[0]).all():
        largest = _largest_result(loss, in_graph, log_prob_nodes)
    return GraphReading(-flat.cpu().double().numpy(), keeps_critic, largest)


def _tensors_in(given: object) -> list[Tensor]:
    if isinstance(given, list | tuple | deque):
        return [tensor for each in given for tensor in _tensors_in(each)]
    if isinstance(given, Tensor):
        return [given]
    return []


def _gradients(loss: Tensor, inputs: list[Tensor], create_graph: bool = False) -> dict[int, Tensor]:
    """∂loss/∂input, by the id of each input that the loss depends on."""
    # torch writes to the .grad of a tensor that has retain_grad(), even here.
    retained = [(tensor, tensor.grad) for tensor in inputs if tensor.retains_grad]
    try:
        gradients = torch.autograd.grad(
            loss, inputs, retain_graph=True, create_graph=create_graph, allow_unused=True
        )
    except RuntimeError as error:
        raise UsageError(
            "The loss's graph is gone, or has been changed. Call audit before loss.backward() and "
            f"optimizer.step(), or pass weights in place of loss. ({label(error, 80)})"
        ) from error
    for tensor, grad in retained:
        tensor.grad = grad
    pairs = zip(inputs, gradients, strict=True)
    return {id(tensor): gradient for tensor, gradient in pairs if gradient is not None}


def _end_to_end(gradients: dict[int, Tensor], inputs: list[Tensor]) -> Tensor:
    """One number for each number of the inputs, which is 0 if the loss does not use it."""
    pieces = []
    for tensor in inputs:
        if id(tensor) in gradients:
            pieces.append(gradients[id(tensor)].flatten())
        else:
            pieces.append(tensor.new_zeros(tensor.numel()))
    return torch.cat(pieces).detach()


def _nodes_behind(tensors: Iterable[Tensor], stops: Collection[Node]) -> set[Node]:
    """Every node of the graph that the tensors were computed from, as far back as `stops`."""
    waiting: list[Node | None] = [
        get_gradient_edge(tensor).node for tensor in tensors if tensor.requires_grad
    ]
    found = set()
    while waiting:
        node = waiting.pop()
        if node is None or node in found or node in stops:
            continue
        found.add(node)
        waiting += [earlier for earlier, _ in node.next_functions]
    return found


def _keeps_critic(
    gradients: Iterable[Tensor], values: list[Tensor], stops: Collection[Node]
) -> bool | None:
    """Whether the weights depend on a parameter that V depends on too."""
    parameters = {node for node in _nodes_behind(gradients, stops) if not node.next_functions}
    if not parameters:
        return False
    behind_values = _nodes_behind(values, stops)
    if not behind_values:
        return None  # V was given without its graph, so these parameters may be anybody's
    return not parameters.isdisjoint(behind_values)


def _largest_result(loss: Tensor, log_probs: list[Tensor], stops: Collection[Node]) -> int:
    """The size of the largest tensor between the log-probabilities and the loss.

    A result has the size of its gradient, and torch runs only the nodes that lead to the inputs.
    """
    sizes = [0]

    def note_sizes(gradients: Sequence[Tensor | None]) -> None:
        sizes.extend(gradient.numel() for gradient in gradients if gradient is not None)

    hooks = [node.register_prehook(note_sizes) for node in _nodes_behind([loss], stops)]
    try:
        _gradients(loss, log_probs)
    finally:
        for hook in hooks:
            hook.remove()
    return max(sizes)
