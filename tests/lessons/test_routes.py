import json

import pytest


def walk_to(client, stop):
    return client.act("go_to_stop", stop - 1).act("set_lecture", True)


def captions(client):
    return [
        stop["state"]["caption"] for stop in json.loads(client.download("Save"))["route"]["stops"]
    ]


def with_route(client, *names):
    client.open("route").use("New empty route")
    for name in names:
        client.use("Caption", name).use("Add this view as a stop")
    return client


def test_a_detour_goes_on_from_its_stop(visit):
    client = walk_to(visit("start"), 7).use("Send to NMS")
    assert (client.reply["page"], client.act("click", False).state.stop) == ("nms", 6)
    assert client.reply["page"] == "sliding-window"
    assert client.use("Send to NMS").act("click", True).state.stop == 7


def test_no_way_of_leaving_a_lesson_leads_back_into_the_lecture(visit):
    client = walk_to(visit("start"), 3)
    entry = "box", client.reply["link"], client.reply["state"]
    client.act("click", True).act("click", True).act("set_lecture", False)
    assert not client.act("visit", "box").reply["lecture"]
    assert not client.act("open_address", *entry).reply["lecture"]
    assert not client.new_tab("loss").reply["lecture"]


def test_a_stop_is_as_it_was_left_until_the_next_lecture(visit):
    client = walk_to(visit("start"), 9).set("grid_size", 5).act("click", True)
    assert client.act("click", False).state.grid_size == 5
    client.act("click", True).act("set_lecture", False).act("set_lecture", True)
    assert client.act("click", False).state.grid_size == 5
    assert walk_to(client, 10).act("click", False).state.grid_size == 3


@pytest.mark.parametrize("lecturing", [True, False])
def test_the_lecture_goes_on_after_a_look_at_another_lesson(visit, lecturing):
    client = walk_to(visit("start"), 8).act("set_lecture", lecturing).act("visit", "iou")
    assert client.act("set_lecture", True).act("click", True).state.stop == 8


def test_a_lecture_leaves_each_lesson_as_it_was_and_keeps_the_answers(visit):
    client = visit("iou").move("pair:1", 1, 2, 30, 40)
    before = client.state
    walk_to(client, 15).act("click", True).act("set_lecture", False)
    assert client.new_tab("iou").state == before
    walk_to(client, 22).draw(5, 6, 70, 80).draw(1, 2, 30, 40)
    assert client.new_tab("practice").state.attempts[0].answer == (1, 2, 30, 40)


def test_a_view_follows_its_stop_when_another_tab_reorders_the_route(visit):
    client = with_route(visit("grid"), "one", "two").use("1. one").use("Caption", "1")
    client.new_tab("iou").open("route").use("Move down stop 1")
    assert captions(client.use("Update stop 1")) == ["two", "1"]
    assert "This view is stop 2." in client.text


def test_a_stop_changes_when_it_is_updated_and_not_before(visit):
    client = with_route(visit("grid"), "one", "two").use("Caption", "2").set("grid_size", 7)
    assert (captions(client), "differs from stop 2" in client.text) == (["one", "two"], True)
    client.use("Update stop 2").use("1. one").use("2. 2")
    assert (captions(client), client.readouts["cells"]) == (["one", "2"], "49")
    assert captions(client.use("Undo route change")) == ["one", "two"]


def test_save_is_said_to_export_a_route_only_when_it_does(visit):
    for client in (visit("iou"), visit("iou").act("add_stop")):
        is_saved = b'"route":null' not in client.download("Save")
        assert ("exports the route" in client.open("route").text) == is_saved


def test_editing_a_scene_leaves_its_stop_alone(visit):
    client = with_route(visit("box").draw(1, 1, 50, 50), "one").draw(60, 60, 90, 90)
    assert len(client.use("1. one").state.scene.objects) == 2


def test_a_saved_route_opens_at_its_first_stop_and_replaces_no_other(visit):
    maker = with_route(visit("grid"), "one", "two", "three").use("Name", "Week 5")
    client = with_route(visit("iou"), "mine").bring({"talk.detlab": maker.download("Save")})
    assert (client.state.caption, "This view is stop 1." in client.text) == ("one", True)
    assert "Built-in routeBeyond the courseYour routeWeek 5" in client.text

    elsewhere = maker.act("visit", "nms").download("Save")
    client = visit("iou").bring({"talk.detlab": elsewhere}).act("set_lecture", True)
    assert (client.reply["page"], client.act("click", True).state.caption) == ("nms", "one")


def test_a_stops_photo_outlasts_its_scene_and_the_server(visit, picture, restart):
    client = with_route(visit("box").bring({"a.png": picture()}), "photo")
    client.open("files").use("Delete a.png")
    restart()
    saved = client.download("Save")
    restart()
    opened = visit("start").bring({"x.detlab": saved}).act("present")
    assert opened.storage.items[opened.state.scene.picture.item].startswith(b"\xff\xd8")


def test_a_stop_added_in_one_tab_is_saved_by_another(visit):
    first = with_route(visit("grid"), "one")
    second = first.new_tab("iou")
    first.use("Caption", "two").use("Add this view as a stop")
    assert captions(second) == ["one", "two"]


def test_the_second_route_is_walked_to_its_end_and_edited_as_a_copy(visit):
    client = visit("start").open("route").use("Route", "further").use("Present from stop 1")
    pages = [client.reply["page"]]
    while not client.notice:
        pages.append(client.act("click", True).reply["page"])
    assert list(dict.fromkeys(pages)) == ["anchors", "train", "loss", "no-nms", "practice"]
    assert "Beyond the course (edited)" in client.act("add_stop").open("route").text
