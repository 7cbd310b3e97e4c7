"""Links that start from the folder of a page's file, whatever address the page has."""

import re
from urllib.parse import quote, unquote, urljoin

from pagehook.content.model.markup import TAG_WITH_ATTRIBUTES, with_attributes, with_urls
from pagehook.content.model.page_names import page_path, split_markdown_name
from pagehook.project.addresses import is_relative, split_link

_MAY_HOLD_A_RELATIVE_LINK = (
    r'=(?:(?<=(?i:srcset)=)|(?<=\s=)|(?<! class=)(?<! id=)(?!"(?:https?:|[/#]|text-align:\w+")))'
)


def site_link(link: str, file: str) -> str:
    """A link relative to the file becomes a site path, which stays right wherever the text goes."""
    if not is_relative(link):
        return link
    _, path, suffix = split_link(urljoin(quote(file.removeprefix("pages")), link))
    page = split_markdown_name(f"pages{unquote(path)}")
    return (quote(page_path(page[0])) if page else path) + suffix


def with_site_links(html: str, file: str) -> str:
    """A link with a shortcode in it waits until that has been rendered."""

    def resolved(link: str) -> str:
        return link if "{{" in link else site_link(link.strip(), file)

    def changed(tag: re.Match[str]) -> str:
        if not re.search(_MAY_HOLD_A_RELATIVE_LINK, tag[0]):
            return tag[0]
        return with_attributes(tag[0], lambda name, value: with_urls(name, value, resolved))

    if "=" not in html or not re.search(_MAY_HOLD_A_RELATIVE_LINK, html):
        return html
    return re.sub(TAG_WITH_ATTRIBUTES, changed, html)
