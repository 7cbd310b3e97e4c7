"""Limits on Liquid: a loop or an include that runs away costs one page, and only for a moment."""

import time
from collections.abc import Callable, Sized
from typing import Any

from liquid import BoundTemplate, RenderContext, Token
from liquid.exceptions import LiquidValueError

from pagehook.project import limits
from pagehook.project.problems import ContentError

LOOP_ITEMS = 2_000_000
PAGE_SECONDS = 5.0  # of processor time


def _size_from(name: str, value: Any, *args: Any) -> int:
    """At most, for the filters whose result can be the product of their arguments."""
    if name == "replace" and len(args) == 2:
        return str(value).count(str(args[0])) * len(str(args[1]))
    return len(value) * len(str(args[0])) if name == "join" and args and _is_sized(value) else 0


def _is_sized(value: Any) -> bool:
    return isinstance(value, Sized) and not isinstance(value, str)


class BoundedContext(RenderContext):
    """It raises no error of Liquid's, which would be passed over for the next tag."""

    deadline = 0.0

    def check_time(self) -> None:
        if time.thread_time() > self.deadline:
            raise ContentError("it takes too long")

    def get(self, path: list[object], **options: Any) -> object:
        self.check_time()
        return super().get(path, **options)

    def raise_for_loop_limit(self, length: int = 1) -> None:
        self.check_time()
        super().raise_for_loop_limit(length)

    def filter(self, name: str, token: Token | None) -> Callable[..., object]:
        self.check_time()
        apply = super().filter(name, token)

        def bounded(*args: Any, **named: Any) -> object:
            is_endless = any(isinstance(each, range) and each[LOOP_ITEMS:] for each in args)
            if is_endless or _size_from(name, *args) > limits.FILE_BYTES:
                raise ContentError("it makes too much")
            try:
                return apply(*args, **named)
            except (ArithmeticError, AttributeError, LookupError, ValueError) as error:
                raise LiquidValueError(str(error), token=token) from None

        return bounded


class LiquidClock:
    """Once a few pages have run out of time, the others get little: they may share the cause."""

    def __init__(self) -> None:
        self._overruns = 0

    def render(self, template: BoundTemplate, variables: dict[str, Any]) -> str:
        context = BoundedContext(template, globals=variables)
        context.deadline = time.thread_time() + PAGE_SECONDS / (1 if self._overruns < 3 else 50)
        buffer = context.get_buffer()
        try:
            template.render_with_context(context, buffer)
        finally:
            self._overruns += time.thread_time() > context.deadline
        return buffer.getvalue()
