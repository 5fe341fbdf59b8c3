"""The site's engine against the app's, on the same links and controls."""

import base64
import json
from copy import copy

import pytest

from app import site
from stage import parcels
from stage.engine.responder import FAILED

from ...lessons.conftest import Client, Storage, text_of
from ...lessons.test_every_lesson import request, sound_values

SLUGS = [slug for slug in site.engine.lessons if slug != "teach"]
ASK = """async ([method, parcel]) => {
  const reply = await detectionLabHost.call(method, Uint8Array.fromBase64(parcel));
  return reply.toBase64();
}"""
# Two kinds of arithmetic drift apart in training, and this site's tour is the lecturer's.
DIFFER = ("train", "one_burst", "take_tour")


class Remote:
    def __init__(self, lab):
        self.page, self.lessons = lab.page, site.engine.lessons

    def parse(self, parcel):
        return parcel

    def respond(self, parcel, method="respond"):
        sent = [method, base64.b64encode(parcel).decode()]
        return base64.b64decode(self.page.evaluate(ASK, sent))


def views(slug):
    lesson = site.engine.lessons[slug]
    yield from (Client(slug).choose(title) for title in lesson.presets)
    yield from (Client(slug).experiment(each.title) for each in lesson.experiments)


def fork(client):
    other = copy(client)
    other.storage = Storage()
    vars(other.storage).update(vars(client.storage))
    return other


@pytest.mark.parametrize("slug", SLUGS)
def test_links_give_the_same_readouts_and_an_article(loaded, slug):
    remote = Remote(loaded)
    for app in views(slug):
        here = Client(slug, app.reply["link"], engine=remote)
        assert here.readouts == app.readouts
        assert here.state.shared() == app.state.shared()
        assert Client(slug, here.reply["link"]).readouts == app.readouts
        if slug != "train":  # whose sentence says how long it takes here
            assert here.text == app.text

        view = json.dumps([slug, here.reply["state"]]).encode()
        cards, _ = parcels.unpack(remote.respond(view, "article"))
        article = app.lesson.article(app.state)
        assert [text_of(card[2]) for card in cards["exhibits"]] == [
            e.title for e in article.exhibits
        ]
        listings = {card[2][2]: text_of(card[4]) for card in cards["listings"]}
        assert listings.keys() == article.listings.keys()
        assert listings.get("The code that ran") == article.listings.get("The code that ran")


@pytest.mark.parametrize("slug", SLUGS)
def test_no_control_is_dead(loaded, slug):
    remote, tried = Remote(loaded), set()
    for app in views(slug):
        here = Client(slug, app.reply["link"], engine=remote)
        for control in here.open("files").controls():
            name = control[1].get("aria-label", text_of(control)), control[1]["data-act"]
            if name in tried or "disabled" in control[1] or name[1] in DIFFER:
                continue
            tried.add(name)
            asked = request(control, sound_values(control)[0 if name[1] == "choose_scene" else -1])
            if "data-gives" in control[1]:
                assert here.download(asked[1]), name
                continue
            ours, theirs = (fork(each).act(*asked) for each in (here, app))
            assert (ours.refused, ours.readouts) == (theirs.refused, theirs.readouts), name
            assert ours.notice != FAILED
    assert len(tried) > 5


def test_the_course_routes_are_whole(loaded):
    for name, theirs in (("course", ""), ("further", "further")):
        here = Client("start", engine=Remote(loaded)).act("choose_route", name)
        app = Client("start").act("choose_route", theirs)
        for stop in site.engine.routes[theirs].route.stops:
            assert (
                here.act("go_to_stop", stop.id).readouts == app.act("go_to_stop", stop.id).readouts
            )
