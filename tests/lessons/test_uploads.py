"""Files that come one after another join one scene, and take nothing from it."""

from itertools import permutations

import pytest

from stage.sharing import saving

TRUTH = "file,xmin,ymin,xmax,ymax\na.jpg,0,0,9,9\nb.jpg,0,0,5,5"
OTHER = "file,xmin,ymin,xmax,ymax,score\nz.jpg,0,0,9,9,0.5"
FOUND = "class,xmin,ymin,xmax,ymax,score\ndog,0,0,90,90,0.9\nhen,100,0,190,90,0.7"
YOLO = "1 0.5 0.5 0.2 0.4\n0 0.25 0.25 0.1 0.1"


def counts(client):
    scene = client.state.scene
    return len(scene.objects), len(scene.candidates().found)


def labels(client):
    scene = client.state.scene
    return [(scene.names[box.class_id], *box.xyxy) for box in scene.objects]


def found_classes(client):
    scene = client.state.scene
    return [scene.names[class_id] for class_id in scene.candidates().found.class_id]


def test_any_order_with_reloads_and_restarts_gives_one_scene(visit, picture, restart):
    for order in permutations({"a.png": picture(), "a.txt": YOLO, "obj.names": "cat\ndog"}.items()):
        client = visit("box")
        for name, data in (*order, ("found.csv", FOUND)):
            restart()
            client = client.bring({name: data}).reloaded()
        assert labels(client) == [("dog", 80, 30, 120, 70), ("cat", 40, 20, 60, 30)]
        assert (found_classes(client), list(client.own_scenes)) == (["dog", "hen"], ["a.png"])
        assert client.state.scene.names == ("cat", "dog", "hen")


def test_truth_leaves_the_candidates_and_their_edits(visit, picture):
    client = visit("nms").bring({"a.png": picture(), "found.csv": FOUND})
    client = client.move("candidates:1", 5, 5, 20, 20).draw(1, 1, 4, 4).reloaded()
    client.bring({"a.txt": YOLO, "obj.names": "cat\nhen"})
    assert (counts(client), found_classes(client)) == ((2, 3), ["dog", "hen", "hen"])
    assert client.state.scene.candidates().found.xyxy[1].tolist() == [5, 5, 20, 20]


def test_names_rename_boxes_that_were_edited(visit, picture, restart):
    client = visit("box").bring({"a.png": picture(), "a.txt": YOLO}).move("objects:0", 1, 2, 30, 40)
    restart()
    client.draw(5, 5, 9, 9).bring({"wrong.names": "x\ny"}).bring({"obj.names": "cat\ndog"})
    assert labels(client) == [("dog", 1, 2, 30, 40), ("cat", 40, 20, 60, 30), ("dog", 5, 5, 9, 9)]
    assert (client.state.scene.names, len(client.own_scenes)) == (("cat", "dog"), 1)


def test_edits_made_before_the_picture_grow_with_it(visit, picture):
    client = visit("box").bring({"a.txt": YOLO}).move("objects:0", 0, 0, 500, 500)
    assert labels(client.bring({"a.png": picture()}))[0] == ("1", 0, 0, 100, 50)


@pytest.mark.parametrize("second", [{"b.txt": "0 0.5 0.5 1 1"}, {"a.txt": ""}, {"b.csv": FOUND}])
def test_a_file_that_would_replace_boxes_makes_another_scene(visit, picture, second):
    client = visit("box").bring({"a.png": picture(), "a.txt": YOLO, "found.csv": FOUND})
    before = client.draw(5, 5, 9, 9).state.scene
    client.bring(second).draw(1, 1, 2, 2)
    assert list(client.own_scenes) == ["a.png 2", "a.png"]
    assert client.choose("a.png").state.scene == before


def test_drawn_labels_are_not_replaced_by_a_file(visit, picture):
    client = visit("box").bring({"a.png": picture()}).draw(5, 5, 9, 9).bring({"a.txt": YOLO})
    assert "“a.png” is still under Scene" in client.notice
    assert (counts(client), counts(client.choose("a.png"))) == ((2, 0), (1, 0))


def test_a_picture_waits_for_its_mended_file_in_any_lesson(visit, picture):
    client = visit("box").bring({"a.png": picture()})
    client.bring({"b.png": picture("red"), "t.txt": "0 0.5 0.5 9 9"}).act("visit", "grid")
    assert (client.bring({"t.txt": YOLO}).state.scene.title, counts(client)) == ("b.png", (2, 0))
    assert counts(client.choose("a.png")) == (0, 0)


def test_a_second_pictures_boxes_may_come_first(visit, picture):
    client = visit("nms").bring({"a.png": picture(), "a.txt": YOLO}).bring({"b.found.csv": FOUND})
    assert counts(client.bring({"b.png": picture("red")})) == (0, 2)


def test_a_saved_scene_keeps_its_name(visit, picture):
    client = visit("box").bring({"a.png": picture()}).open("files").use("Name of a.png", "Homework")
    assert list(visit("box").bring({"x.detlab": client.download("Save")}).own_scenes) == [
        "Homework"
    ]


def test_the_same_files_twice_are_one_scene(visit, picture):
    files = {"a.png": picture(), "found.csv": FOUND}
    assert len(visit("nms").bring(files).bring(files).own_scenes) == 1


def test_a_bundled_photo_takes_candidates(visit):
    client = visit("box").choose("Photo: coffee").bring({"found.csv": FOUND})
    assert (counts(client), client.reply["sprites"]) == ((3, 2), ["photo/coffee.jpg"])


def test_a_saved_scene_takes_more_files(visit, picture):
    saved = visit("nms").bring({"a.png": picture(), "found.csv": FOUND, "a.txt": YOLO})
    client = visit("box").bring({"x.detlab": saved.download("Save")}).bring({"c.names": "hen\ncat"})
    assert [label[0] for label in labels(client)] == ["cat", "hen"]
    assert found_classes(client) == ["dog", "hen"]


def test_boxes_of_many_images_may_come_before_their_picture(visit, picture):
    assert counts(visit("box").bring({"t.csv": TRUTH}).bring({"a.png": picture()})) == (1, 0)


@pytest.mark.parametrize(
    ("first", "second", "left"),
    [("t", "d", (0, 1)), ("t", "ad", (0, 1)), ("at", "b", (0, 0))],
)
def test_files_about_other_images_do_not_linger(visit, picture, first, second, left):
    files = {"t.csv": TRUTH, "d.csv": OTHER, "a.png": picture(), "b.png": picture()}
    client = visit("box")
    for drop in (first, second):
        client.bring({name: data for name, data in files.items() if name[0] in drop})
    assert counts(client) == left


def test_a_data_set_is_listed_and_stays_on_evaluate(visit, restart):
    client = visit("evaluate").bring({"t.csv": TRUTH}).bring({"d.csv": OTHER.replace("z.", "a.")})
    assert client.act("visit", "grid").state.scene.title == "Street"
    restart()
    client.act("visit", "evaluate").choose("Busy street").choose("t.csv + d.csv (2 images)")
    assert (client.readouts["map"], len(client.own_scenes)) == ("0.5000", 1)


def test_a_file_made_for_another_size_is_pointed_out(visit, picture):
    labels = "file,width,height,xmin,ymin,xmax,ymax\na.png,80,60,0,0,9,9"
    assert "made for 80 × 60" in visit("box").bring({"a.png": picture(), "t.csv": labels}).notice


def test_a_later_file_can_change_how_an_earlier_one_is_read(visit, picture):
    client = visit("box").bring({"a.png": picture(), "a.txt": "0 0.5 0.5 0.2 0.4 0.5 0.5 0.45 0.4"})
    client.bring({"data.yaml": "names: [cat]\nkpt_shape: [2, 2]"})
    assert labels(client) == [("cat", 80, 30, 120, 70)]
    client = visit("box").bring({"a.png": picture(), "a.csv": "x1,y1,x2,y2,label\n1,2,3,4,/m/7"})
    assert labels(client.bring({"about.csv": "/m/7,cat"})) == [("cat", 1, 2, 3, 4)]


def test_a_large_saved_lesson_is_checked_by_a_worker_and_opens_the_same(
    visit, picture, restart, monkeypatch
):
    client = visit("nms").bring({"a.png": picture()}).draw(10, 10, 60, 60)
    saved = client.download("Save")
    restart()
    monkeypatch.setattr(saving, "LARGE_BYTES", 0)
    opened = visit("box").bring({"a.detlab": saved})
    assert (opened.readouts, opened.download("Save")) == (client.readouts, saved)
    assert "damaged" in opened.bring({"a.detlab": saved[:-9]}).notice
