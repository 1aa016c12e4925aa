"""Every relative link of the manual leads to a file, and to a heading that it has."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def anchors(page):
    """As GitHub makes them."""
    blocks = tokens(page)
    titles = (blocks[i + 1].content for i, t in enumerate(blocks) if t.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    for block in tokens(page):
        for token in block.children or ():
            address = token.attrs.get("href") or token.attrs.get("src")
            if address and not (parts := urlsplit(address)).scheme:
                yield (page.parent / parts.path).resolve() if parts.path else page, parts.fragment


def test_no_link_is_dead():
    dead = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert dead == []


def test_the_readme_lists_every_page():
    readme = ROOT / "README.md"
    assert set(PAGES) - {target for target, _ in links(readme)} == {readme}
