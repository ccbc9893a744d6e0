"""A language model's matrix products, through oneDNN.

On some AMD processors torch's usual library takes twice as long over them. On others it is even.
"""

import contextlib
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode


class _LinearThroughOneDnn(TorchFunctionMode):
    def __torch_function__(
        self, function: Callable[..., Any], types: Any, arguments: Any = (), keywords: Any = None
    ) -> Any:
        if function is functional.linear and not keywords and not arguments[1].requires_grad:
            x: Tensor = arguments[0]
            return function(x.to_mkldnn(), *arguments[1:]).to_dense()
        return function(*arguments, **(keywords or {}))


def quick_products(device: torch.device) -> contextlib.AbstractContextManager[object]:
    """Inside this, a frozen linear layer uses oneDNN. The network itself is not touched."""
    if device.type == "cpu" and torch.backends.mkldnn.is_available():
        return _LinearThroughOneDnn()
    return contextlib.nullcontext()
