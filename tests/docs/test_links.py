"""Every link within the project leads somewhere, and every page can be reached."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest

from tests.docs.pages import DOCS, PAGES, ROOT, name_of, page, tokens

SOURCES = ["core", "training", "service", "cli", "benchmarks", "deploy"]


@cache
def links(path):
    """Each relative link or picture, as the file and the anchor that it names."""
    inline = (child for token in tokens(path) for child in token.children or ())
    addresses = (child.attrGet("href") or child.attrGet("src") for child in inline)
    return [
        ((path.parent / unquote(url.path)).resolve() if url.path else path, unquote(url.fragment))
        for url in map(urlsplit, filter(None, addresses))
        if not url.scheme
    ]


@cache
def anchors(path):
    """They are made from the headings as GitHub makes them."""
    found = tokens(path)
    headings = (found[n + 1].content for n, t in enumerate(found) if t.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("path", PAGES, ids=name_of)
def test_every_link_resolves(path):
    broken = [
        f"{target}#{anchor}"
        for target, anchor in links(path)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_every_page_can_be_reached_from_the_readme():
    reached = [ROOT / "README.md"]
    for path in reached:
        reached += {target for target, _ in links(path) if target in PAGES} - set(reached)
    assert set(reached) == set(PAGES)


def test_the_pages_that_comments_name_exist():
    files = [ROOT / "Dockerfile", ROOT / "tests/conftest.py"]
    for folder in SOURCES:
        files += (p for p in (ROOT / folder).rglob("*") if p.suffix in (".py", ".yml", ".yaml"))
    named = {
        name for p in files for name in re.findall(r"docs/([\w/-]+\.md)", p.read_text("utf-8"))
    }
    assert named
    assert not [name for name in named if not (DOCS / name).exists()]


def test_the_map_of_the_code_has_every_folder_of_every_package():
    listed = set(
        re.findall(r"`((?:core|training|service|cli)/[\w/]+)/`", page("internals/README.md"))
    )
    packages = [marker.parent for marker in ROOT.glob("[a-z]*/*/py.typed")]
    folders = [p for package in packages for p in package.glob("[a-z]*") if p.is_dir()]
    assert listed == set(map(name_of, packages + folders))
