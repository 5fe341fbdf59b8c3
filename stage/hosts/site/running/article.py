"""The parts of the article that follow the view, as nodes."""

import io
import keyword
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

from ....drawing.exhibits import on_stage
from ....drawing.nodes import Child, Node, node
from ....lesson import Article

MAX_ROWS = 300
_STYLES = {tokenize.COMMENT: "comment", tokenize.STRING: "string", tokenize.NUMBER: "number"}


def cards(article: Article) -> dict[str, list[Node]]:
    return {
        "exhibits": [
            node("section.card", *on_stage(each, MAX_ROWS), tabindex=0) for each in article.exhibits
        ],
        "listings": [_listing(*each) for each in article.listings.items()],
    }


def _listing(title: str, code: str) -> Node:
    copy = node("button", "Copy", data_copy="", aria_label=f"Copy: {title}")
    return node("section.card", node("h2", title), copy, node("pre", *_coloured(code)))


def _coloured(code: str) -> Iterator[Child]:
    starts, done = [0, 0, *accumulate(len(line) + 1 for line in code.split("\n"))], 0
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            if style := "keyword" if keyword.iskeyword(token.string) else _STYLES.get(token.type):
                start = starts[token.start[0]] + token.start[1]
                yield code[done:start]
                yield node(f"span.{style}", token.string)
                done = start + len(token.string)
    yield code[done:]
