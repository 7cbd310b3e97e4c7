"""The pace at which the live builder renders the pages that lag behind new articles."""

import time

from pagehook.site.report import Report

_FEWEST, _MOST = 400, 20_000  # pages in one build
_OVERDUE_SECONDS = 30  # until then, newer deliveries come first


class CatchUp:
    """A delivery may have to wait for one share, so they start small and grow while none comes."""

    def __init__(self) -> None:
        self.is_due = False
        self._since = 0.0
        self._rendered = 0

    def built(self, report: Report) -> None:
        if not self.is_due:
            self._since = time.monotonic()
        self.is_due, self._rendered = report.is_lagging, report.rendered or self._rendered

    def share(self, *, has_news: bool) -> int:
        is_overdue = self.is_due and time.monotonic() > self._since + _OVERDUE_SECONDS
        if has_news and not is_overdue:
            return 0
        return min(max(_FEWEST, 4 * self._rendered), _MOST)
