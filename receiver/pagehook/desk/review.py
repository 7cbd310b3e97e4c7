"""The review screen, and decisions on one article or many."""

from starlette.responses import RedirectResponse, Response

from pagehook.admin import review
from pagehook.admin.comparison import compare
from pagehook.admin.finder import Query, State
from pagehook.content.model.record import held_file
from pagehook.content.store import UnreadableError
from pagehook.desk.visit import Visit, link
from pagehook.site.report import counted


def queue(visit: Visit) -> list[str]:
    """The ids of what waits, the oldest first."""
    return [row.id for row in reversed(visit.desk.finder.find(visit.site, Query(state=State.HELD)))]


def after(visit: Visit, following: str) -> str:
    waiting = queue(visit)
    return link("/review", id=following if following in waiting else "") if waiting else "/"


def show(visit: Visit) -> Response:
    site, waiting = visit.site, queue(visit)
    opened = (review.open_held(site, name) for name in ([visit["id"]] if visit["id"] else waiting))
    if not (shown := next(filter(None, opened), None)):
        return visit.done(
            "That no longer waits" if visit["id"] else "Nothing waits for review", "/"
        )
    article_id = shown.proposed.id
    place = waiting.index(article_id) if article_id in waiting else None
    return visit.page(
        "review.html",
        shown=shown,
        file=held_file(article_id),
        languages=compare(shown.live, shown.proposed),
        links=review.new_outside_links(site, shown),
        number=0 if place is None else place + 1,
        total=len(waiting),
        previous=waiting[place - 1] if place else "",
        following=next(iter(waiting[0 if place is None else place + 1 :]), ""),
    )


def decide(visit: Visit) -> Response:
    """Each `held` is the token of what was shown, a colon and the id."""
    site, approves, titles = visit.site, visit["decision"] == "approve", []
    chosen = visit.values.getlist("held") if approves or visit["decision"] == "reject" else []
    for token, _, article_id in (each.partition(":") for each in chosen):
        try:
            shown = review.open_held(site, article_id)
        except UnreadableError as error:
            visit.say(error, is_error=True)
            continue
        if shown is None:
            visit.say(f"{article_id!r} no longer waits", is_error=True)
            continue
        shown, overwrite = shown._replace(token=token), bool(visit["overwrite"])
        outcome = (
            review.approve(site, shown, overwrite=overwrite)
            if approves
            else review.reject(site, shown)
        )
        if outcome.reason:
            visit.say(f"Nothing was done to “{shown.title}”: {outcome.reason}", is_error=True)
        else:
            titles.append(shown.title)
        site.store.give_way()
    if titles:
        what = counted(len(titles), "article") if titles[1:] else f"“{titles[0]}”"
        visit.say(f"{'Approved' if approves else 'Rejected'} {what}")
    elif not chosen:
        visit.say("Tick the articles first", is_error=True)
    if "following" not in visit.values:
        return RedirectResponse("/", 303)
    again = next((each.partition(":")[2] for each in chosen if not titles), "")
    return RedirectResponse(after(visit, again or visit["following"]), 303)
