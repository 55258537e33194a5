"""A web page's main text as Markdown."""

import email
import email.policy
import re
from collections import Counter

import trafilatura
from bs4 import BeautifulSoup, Tag
from w3lib.encoding import html_to_unicode

from ...plan.errors import InputError
from .markup import as_markdown, parsed
from .model import DAMAGED, Content

_UNSEEN = ("head", "script", "style", "noscript", "template", "svg", "iframe", "select", "nav", "dialog")
_UNSEEN_ROLES = ("navigation", "contentinfo", "search", "dialog", "alertdialog", "menu")
_FURNITURE = re.compile("sidebar|aside|footer|cookies?|consent|comments|newsletter|promo|ads?|advert|advertisement")
_CONTROLS = re.compile(
    "nav|navbar|navbox|navigation|menu|banner|masthead|breadcrumbs?|share|sharing|social|related|subscribe|popup|modal"
    "|editsection"
)
"""These name furniture only if it can be clicked: a restaurant's menu and a share price are content."""
_BOXES = ("html", "body", "main", "article", "section", "div", "form", "center", "table", "tbody", "tr", "td")
_FEW_LINKS = 10
_TELLING = 20
"""A shorter text may stand both in the main text and in a menu."""


def page_content(data: bytes, media_type: str = "") -> Content:
    """A document that was saved as HTML is read whole. Only a page of a site loses what surrounds its text."""
    encoding, html = html_to_unicode(media_type, data)
    page = parsed(html)
    title = " ".join(page.title.get_text().split()) if page.title else ""
    needs_scripts = page.find("script") is not None
    is_of_site = page.find(("nav", "main")) or len(page.select("a[href]:not([href^='#'])")) > _FEW_LINKS
    for each in page.find_all(_is_unseen):
        each.extract()
    text = as_markdown(_main_part(page) if is_of_site or page.find(_is_furniture) else page)
    if needs_scripts and re.fullmatch(r"(?:loading|加载中)?\W*", text, re.IGNORECASE):
        raise InputError("The page has no text until a browser runs its scripts. Save it from a browser, as PDF.")
    if "\ufffd" in text and "\ufffd".encode() not in data:
        raise InputError(f"The page should be {encoding} text, and holds bytes that are not. Save it as UTF-8.")
    has_title = re.search(r"^# ", text, re.MULTILINE) or not (title and text)
    return Content.of(text if has_title else f"# {title}\n\n{text}")


def _is_unseen(element: Tag) -> bool:
    return element.name in _UNSEEN or element.get("role") in _UNSEEN_ROLES


def _is_furniture(element: Tag) -> bool:
    """By what it is called. A section's id is often its heading, such as "Cookies", and so says nothing."""
    if element.name == "header":
        return not element.find_parent(("main", "article"))
    if element.name not in ("div", "section", "aside", "footer", "ul", "p", "span", "table", "form"):
        return False
    names = [element.name, element.get("class"), element.get("role"), element.name == "div" and element.get("id")]
    is_hidden = element.has_attr("hidden") or "display:none" in str(element.get("style")).replace(" ", "")
    words = re.findall("[a-z]+", str(names).lower())
    is_control = any(map(_CONTROLS.fullmatch, words)) and element.find(("a", "button", "input"))
    is_named = is_control or any(map(_FURNITURE.fullmatch, words))
    return is_hidden or bool(is_named and not element.find_parent(("pre", "code")))


def _main_part(page: BeautifulSoup) -> Tag:
    """trafilatura only says where the main text is: its own output drops or flattens tables, lists and headings."""
    main = "".join((trafilatura.extract(str(page), include_comments=False) or "").split())
    held = Counter[int]()
    for string in page.strings:
        if len(text := "".join(string.split())) >= _TELLING and text in main:
            held.update(dict.fromkeys(map(id, string.parents), len(text)))
    whole = held[id(page)]
    for each in page.find_all(_is_furniture):
        if held[id(each)] <= whole / 3 and not each.find(("main", "h1")):
            each.extract()
    part: Tag = page
    while whole and part.name not in ("article", "main"):
        children = part.find_all(recursive=False)
        inner = max(children, key=lambda child: held[id(child)], default=None)
        if inner is None or inner.name not in _BOXES or held[id(inner)] < 0.85 * held[id(part)]:
            break
        if inner.name not in ("article", "main") and any(_is_content(each) for each in children if each is not inner):
            break
        part = inner
    for each in part.find_all("div"):
        is_bare = whole and not held[id(each)] and not each.find(("table", "h1", "h2", "h3"))
        if is_bare and _is_mostly_links(each) and not ((row := each.find_parent("tr")) and row.find("th")):
            each.extract()
    return part


def _is_content(element: Tag) -> bool:
    """Whether it belongs with the main text beside it, although it may have no long sentence."""
    is_marked = element.name in ("h1", "h2", "h3", "p", "ul", "ol", "dl", "table", "pre") or element.find(("th", "pre"))
    return bool(is_marked and element.get_text().strip()) and not _is_mostly_links(element)


def _is_mostly_links(element: Tag) -> bool:
    linked = sum(len(each.get_text(strip=True)) for each in element.find_all("a", href=True))
    return linked > 0.7 * len(element.get_text(strip=True))


def archive_content(data: bytes) -> Content:
    """A page that a browser saved as a single file."""
    page = email.message_from_bytes(data, policy=email.policy.default).get_body(("html",))
    if page is None:
        raise InputError(DAMAGED)
    body = page.get_payload(decode=True)
    return page_content(body if isinstance(body, bytes) else b"", str(page.get("content-type", "")))
