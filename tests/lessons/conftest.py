import io
import json
from collections import defaultdict

import pytest
from PIL import Image

from app import site
from stage import items, parcels
from stage.engine.responder import FAILED


def walk(tree):
    if isinstance(tree, list) and tree and isinstance(tree[0], str):
        yield tree
        tree = tree[2:]
    for child in tree if isinstance(tree, list) else ():
        yield from walk(child)


def text_of(tree):
    return tree if isinstance(tree, str) else "".join(map(text_of, tree[2:]))


class Storage:
    """What the tabs of one browser share."""

    def __init__(self):
        self.records, self.items = {}, {}

    def keep(self, changes, attached):
        self.records = {name: each for name, each in (self.records | changes).items() if each}
        at_hand = self.items | {name[5:]: data for name, data in attached.items()}
        needed = {key: at_hand[key] for each in self.records.values() for key in each["needs"]}
        self.items = {key: data for key, data in at_hand.items() if items.holder(key) in needed}


class Client:
    """One tab's side of the conversation, without a browser."""

    def __init__(self, page, link="", storage=None, engine=site.engine):
        self.storage, self.engine = storage or Storage(), engine
        self.reply = {"page": page, "state": "", "sprites": []}
        self.dialog, self.past = "", defaultdict(list)
        self.act("open_address", page, link, "")

    def _ask(self, action, arguments, label="", files=None, live=False):
        header = {
            "page": self.reply["page"],
            "state": self.reply["state"],
            "have": self.reply["sprites"],
            "action": action,
            "arguments": arguments,
            "label": label,
            "live": live,
            "dialog": self.dialog,
            "tab": str(id(self)),
            "records": self.storage.records,
        }
        attached = {f"file/{name}": data for name, data in (files or {}).items()}
        for _ in range(8):
            request = self.engine.parse(parcels.pack(header, attached))
            reply, contents = parcels.unpack(self.engine.respond(request))
            if "need" not in reply:
                assert reply.get("notice") != FAILED, (action, arguments)
                return reply, contents
            attached |= {f"item/{key}": self.storage.items[key] for key in reply["need"]}
        raise AssertionError("the server goes on asking for items")

    def act(self, action, *arguments, **options):
        reply, attached = self._ask(action, arguments, **options)
        self.notice, self.refused = reply["notice"], reply.get("refused", False)
        if not self.refused:
            if reply["undoable"] and reply["page"] == self.reply["page"]:
                self.past[reply["page"]].append(self.reply["state"])
            self.storage.keep(reply["records"], attached)
            self.reply, self.dialog = reply, reply["opens"] or self.dialog
        return self

    def set(self, field, value):
        return self.act("set_field", field, None, value)

    def use(self, label, *value):
        """Press the button, or give a value to the control, that has this name on screen."""
        for control in self.controls():
            attributes = control[1]
            if attributes.get("aria-label", text_of(control)) == label:
                fixed = json.loads(attributes["data-with"])
                return self.act(attributes["data-act"], *fixed, *value, label=label)
        raise LookupError(label)

    def open(self, dialog):
        self.dialog = dialog
        return self.act("refresh")

    def undo(self):
        return self.act("restore", self.past[self.reply["page"]].pop())

    def draw(self, *xyxy):
        return self.act("add_whole", self.reply["draws"], xyxy)

    def move(self, name, *xyxy):
        return self.act("select", name).act("place", xyxy)

    def mid_drag(self, *xyxy):
        """The reply to a move of the selected box."""
        return self._ask("place", [xyxy], live=True)[0]

    def bring(self, files):
        as_bytes = {n: d.encode() if isinstance(d, str) else d for n, d in files.items()}
        return self.act("bring", files=as_bytes)

    def download(self, label):
        return self._ask("download", [label])[1]["download"]

    def experiment(self, title):
        return self.act("experiment", [each.title for each in self.lesson.experiments].index(title))

    def new_tab(self, page, link=""):
        return Client(page, link, self.storage, self.engine)

    def reloaded(self):
        tab = Client.__new__(Client)
        vars(tab).update(vars(self), reply=self.reply | {"state": ""}, past=defaultdict(list))
        return tab.act("open_address", *(self.reply[part] for part in ("page", "link", "state")))

    @property
    def lesson(self):
        return self.engine.lessons[self.reply["page"]]

    @property
    def state(self):
        return self.lesson.state.model_validate_json(self.reply["state"])

    def nodes(self, *parts):
        return list(walk([self.reply["parts"][part] for part in parts or self.reply["parts"]]))

    def controls(self):
        return [node for node in self.nodes() if "data-act" in node[1]]

    @property
    def readouts(self):
        return {
            node[1]["data-readout"]: node[2] for node in self.nodes() if "data-readout" in node[1]
        }

    @property
    def text(self):
        parts = ("panel", "marks", "dialog")
        return " ".join(text_of(node) for part in parts for node in self.reply["parts"][part])

    @property
    def own_scenes(self):
        """The ids in the Scene menu, by their labels."""
        groups = (node for node in self.nodes("head") if node[1].get("label") == "Yours")
        return {each[2]: json.loads(each[1]["value"]) for group in groups for each in group[2:]}

    def go_to_stop(self, index):
        stops = [each for each in self.open("route").controls() if each[1].get("class") == "stop"]
        self.dialog = ""
        return self.act("go_to_stop", *json.loads(stops[index][1]["data-with"]))

    def choose(self, label):
        return self.act("choose_scene", self.own_scenes.get(label, label))


@pytest.fixture(scope="session")
def visit():
    return Client


@pytest.fixture(params=list(site.engine.lessons), scope="session")
def slug(request):
    return request.param


@pytest.fixture
def restart():
    """Empties the server's cache."""
    return items._cache.clear


@pytest.fixture(scope="session")
def picture():
    def make(colour="teal", size=(200, 100)):
        Image.new("RGB", size, colour).save(out := io.BytesIO(), "png")
        return out.getvalue()

    return make
