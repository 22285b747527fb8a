"""Give a notebook's function its own copy of the names it uses, safe from later cells."""

import copy
import functools
import inspect
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import Any


def snapshot(function: Callable) -> Callable:
    """`function`, with the variables and notebook functions that it reaches frozen as they are."""
    notebook = getattr(function, "__globals__", None) or {}
    frozen = {"__builtins__": notebook.get("__builtins__"), "__name__": notebook.get("__name__")}

    def is_ours(value: Any) -> bool:
        return isinstance(value, FunctionType) and value.__globals__ is notebook

    def freeze(value: Any) -> Any:
        if hasattr(type(value), "cache_info"):
            return functools.lru_cache(**value.cache_parameters())(freeze(value.__wrapped__))
        if isinstance(value, type) and (methods := inspect.getmembers_static(value, is_ours)):
            return type(value.__name__, (value,), freeze(dict(methods)))
        if is_ours(value):
            for name in _names(value.__code__):
                if name in notebook and name not in frozen:
                    frozen[name] = None  # so that a recursive function is frozen once
                    frozen[name] = freeze(notebook[name])
            twin = FunctionType(value.__code__, frozen, None, value.__defaults__, value.__closure__)
            twin.__kwdefaults__ = value.__kwdefaults__
            return twin
        if type(value) is dict:
            return {key: freeze(item) for key, item in value.items()}
        if type(value) in (list, tuple):
            return type(value)(map(freeze, value))
        return copy.copy(value) if hasattr(type(value), "shape") else value  # arrays and tables

    return freeze(function)


def _names(code: CodeType) -> set[str]:
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return set(code.co_names).union(*map(_names, inner))
