"""Futures on daemon threads."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def start(call: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> Future[T]:
    """An executor is joined at exit, so Ctrl-C would then wait for a server that hangs."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(call(*arguments, **keywords))
        except BaseException as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future
