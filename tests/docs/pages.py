"""The manual's pages, and the examples in them."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]

# One command is a here-document with its body, or lines that are joined by backslashes.
_COMMAND = re.compile(r"^.*<<'(\w+)'\n(?:.*\n)*?\1$|^(?:.*\\\n)*.+$", re.MULTILINE)


@dataclass(frozen=True)
class Example:
    place: str
    language: str
    code: str
    runs: bool
    output_language: str | None
    output: str | None

    @property
    def commands(self):
        found = (match[0] for match in _COMMAND.finditer(self.code))
        return [command for command in found if not command.startswith("#")]


def name_of(path):
    return str(path.relative_to(ROOT))


def page(name):
    return (DOCS / name).read_text("utf-8")


def tokens(path):
    return MarkdownIt().enable("table").parse(path.read_text("utf-8"))


def examples(path):
    """Each shell or Python block, with the block of text or JSON that directly follows it."""
    found = [None, *tokens(path), None]
    for before, block, after in zip(found, found[1:], found[2:], strict=False):
        if block.type == "fence" and block.info in ("sh", "python"):
            has_output = after is not None and after.info in ("text", "json")
            yield Example(
                place=f"{name_of(path)}:{block.map[0] + 1}",
                language=block.info,
                code=block.content,
                runs=not (before and before.content.startswith("<!-- Not run: ")),
                output_language=after.info if has_output else None,
                output=after.content if has_output else None,
            )
