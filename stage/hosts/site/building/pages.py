"""The HTML: one page for each lesson, and one on getting the app."""

import json
import tomllib
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from markdown_it import MarkdownIt

from ....drawing.glossary import terms_in
from ....lesson import AnyLesson
from ....model import ASSETS
from .bundles import APP, Files

HERE = Path(__file__).parent
Menus = Mapping[str, Sequence[AnyLesson]]
_COLOURS = {
    "text": "textColor",
    "ground": "backgroundColor",
    "card": "secondaryBackgroundColor",
    "rule": "borderColor",
    "accent": "primaryColor",
}
_markdown = MarkdownIt("js-default").render


def theme() -> str:
    """The app's own colours, as CSS."""
    both = tomllib.loads((APP / ".streamlit/config.toml").read_text("utf-8"))["theme"]
    light, dark = (
        "".join(f"--{name}:{(both | both[mode])[key]};" for name, key in _COLOURS.items())
        for mode in ("light", "dark")
    )
    return f":root{{{light}}}@media (prefers-color-scheme: dark){{:root{{{dark}}}}}"


def _link(lesson: AnyLesson, first: AnyLesson) -> str:
    title, address = ("Start", "./") if lesson is first else (lesson.title, f"{lesson.slug}/")
    return f'<a href="{address}" data-lesson="{lesson.slug}">{escape(title)}</a>'


def _navigation(menus: Menus) -> str:
    """The course is in the bar where there is room, and else in the menu with the rest."""
    (_, course), *others = menus.items()
    links = "".join(_link(each, course[0]) for each in course)
    more = "".join(
        f"<b>{escape(name)}</b>" + "".join(_link(each, course[0]) for each in lessons)
        for name, lessons in others
    )
    return Template((HERE / "navigation.html").read_text("utf-8")).substitute(
        course=links, more=more, more_name=escape(others[0][0])
    )


def _words(lesson: AnyLesson) -> str:
    terms = terms_in(f"{lesson.lede} {lesson.why}")
    listed = "".join(f"<p><b>{escape(n)}</b> · {escape(means)}</p>" for n, means in terms.items())
    cards = {
        "why": ("Why it works", _markdown(lesson.why)),
        "terms": ("Words on this page", listed),
    }
    return "".join(
        f'<section class="card {name}" data-lesson="{lesson.slug}" hidden>'
        f"<h2>{title}</h2><div>{body}</div></section>"
        for name, (title, body) in cards.items()
        if body
    )


def _page(address: str, title: str, lab: str, head: str, body: str) -> Files:
    html = Template((HERE / "page.html").read_text("utf-8")).substitute(
        root="../" if address else "./", title=escape(title), lab=lab, head=head, body=body
    )
    return {f"{address}/index.html".lstrip("/"): html.encode()}


def every_page(
    menus: Menus, lessons: Mapping[str, AnyLesson], scripts: Sequence[str], site: dict[str, Any]
) -> Files:
    """`lessons` are those that run here. `site` tells web/host.js where things are."""
    lab, navigation = site["lab"], _navigation(menus)
    files: Files = {}
    body = Template((HERE / "lesson.html").read_text("utf-8")).substitute(
        words="".join(map(_words, lessons.values())), site=json.dumps(site), lab=lab
    )
    head = "".join(f'<link rel="modulepreload" href="{lab}{name}">' for name in scripts)
    for address, lesson in {"": next(iter(lessons.values())), **lessons}.items():
        files |= _page(address, lesson.title, lab, head, navigation + body)

    about = Template((HERE / "app.md").read_text("utf-8"))
    credits = (ASSETS / "CREDITS.md").read_text("utf-8").replace("# ", "## ", 1)
    absent = [each for menu in menus.values() for each in menu if each.slug not in lessons]
    titles = {each.slug: f"{each.title} needs the app" for each in absent}
    for address, title in {"app": "Get the app", **titles}.items():
        text = _markdown(about.substitute(title=title, lab=lab, credits=credits))
        files |= _page(address, title, lab, "", f'{navigation}<main class="prose">{text}</main>')
    return files
