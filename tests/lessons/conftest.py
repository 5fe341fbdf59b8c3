import json

import pytest

from app import site


def walk(tree):
    if isinstance(tree, list) and tree and isinstance(tree[0], str):
        yield tree
        tree = tree[2:]
    for child in tree if isinstance(tree, list) else ():
        yield from walk(child)


def text_of(tree):
    return tree if isinstance(tree, str) else "".join(map(text_of, tree[2:]))


class Client:
    """The browser's side of the conversation, without a browser."""

    def __init__(self, page):
        self.reply = {"page": page, "state": "", "route": "", "pictures": {}}
        self.act("reset")

    def act(self, action, value=None):
        known = {name: self.reply[name] for name in ("page", "state", "route")}
        message = json.dumps(
            {
                "id": "1",
                "action": action,
                "value": value,
                "have": list(self.reply["pictures"]),
                **known,
            }
        )
        reply = json.loads(site.responder.respond(site.responder.parse(message)))
        assert not reply.get("failed"), (action, value)
        self.reply = reply
        return self

    @property
    def lesson(self):
        return site.lessons[self.reply["page"]]

    @property
    def state(self):
        return self.lesson.state.model_validate_json(self.reply["state"])

    def nodes(self, *parts):
        return list(walk([self.reply["parts"][part] for part in parts or self.reply["parts"]]))

    @property
    def readouts(self):
        return {
            node[1]["data-readout"]: node[2] for node in self.nodes() if "data-readout" in node[1]
        }

    @property
    def text(self):
        return " ".join(
            text_of(node) for part in ("panel", "marks") for node in self.reply["parts"][part]
        )

    def experiment(self, title):
        return self.act("experiment", [each.title for each in self.lesson.experiments].index(title))


@pytest.fixture(scope="session")
def visit():
    return Client


@pytest.fixture(params=list(site.lessons), scope="session")
def slug(request):
    return request.param
