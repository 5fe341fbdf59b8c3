"""Truth and predictions from different tools are paired by image and class, or asked about."""

import json

import pytest

from detection_core import evaluate
from detection_core.files import Question, as_dataset, on_picture

from .test_tool_formats import png, read

CLASSES = ["fox", "hen"]
STEMS = ["0001", "0002", "0003"]
BOXES = [(0, [20, 10, 60, 90]), (1, [100, 20, 180, 60])]  # in each image
ROWS = ["0 0.2 0.5 0.2 0.8", "1 0.7 0.4 0.4 0.4"]
NAMES = {"data.yaml": "names: [fox, hen]"}


def yolo(folder, score="", stems=STEMS):
    return {f"{folder}/{stem}.txt": "".join(f"{row} {score}\n" for row in ROWS) for stem in stems}


def pictures(folder="images", stems=STEMS):
    return {f"{folder}/{stem}.png": png() for stem in stems}


def voc(names=CLASSES, stated="{}.png"):
    objects = "".join(
        f"<object><name>{names[c]}</name><bndbox><xmin>{x1}</xmin><ymin>{y1}</ymin>"
        f"<xmax>{x2}</xmax><ymax>{y2}</ymax></bndbox></object>"
        for c, (x1, y1, x2, y2) in BOXES
    )
    size = "<size><width>200</width><height>100</height></size>"
    return {
        f"xml/{stem}.xml": f"<annotation><filename>{stated.format(stem)}</filename>{size}{objects}</annotation>"  # noqa: E501
        for stem in STEMS
    }


def entries(image_ids, class_ids, **more):
    return [
        {"image_id": i, "category_id": class_ids[c], "bbox": [x1, y1, x2 - x1, y2 - y1], **more}
        for i in image_ids
        for c, (x1, y1, x2, y2) in BOXES
    ]


def instances(image_ids=(70, 71, 72), class_ids=(1, 2), parent=False):
    categories = [
        {"id": i, "name": name, "supercategory": "farm"}
        for i, name in zip(class_ids, CLASSES, strict=True)
    ]
    content = {
        "images": [
            {"id": i, "file_name": f"{stem}.png", "width": 200, "height": 100}
            for i, stem in zip(image_ids, STEMS, strict=True)
        ],
        "categories": [{"id": 0, "name": "farm"}] * parent + categories,
        "annotations": entries(image_ids, class_ids),
    }
    return {"instances.json": json.dumps(content)}


def results(image_ids, class_ids=(1, 2)):
    return {"results.json": json.dumps(entries(image_ids, class_ids, score=0.9))}


def table(classes=CLASSES, stems=STEMS):
    rows = (f"{s}.png,{classes[c]},{str(box)[1:-1]},0.9" for s in stems for c, box in BOXES)
    return {"found.csv": "\n".join(["file,class,x1,y1,x2,y2,score", *rows])}


def dataset(files, **answers):
    return as_dataset(read(files, answers=answers))


def mean_ap(files, **answers):
    data = dataset(files, **answers)
    return evaluate(data.truths, data.detections).mean_ap


def question(files):
    with pytest.raises(Question) as asked:
        dataset(files)
    return asked.value.choice


TRUTHS = {
    "YOLO": yolo("labels") | NAMES | pictures(),
    "COCO": instances(),
    "COCO with gaps": instances(class_ids=(4, 18)),
    "Roboflow's COCO": instances(parent=True),
    "VOC": voc() | NAMES,
    "VOC of renamed pictures": voc(stated="IMG_7.jpg") | NAMES,
}
PREDICTIONS = {
    "YOLO": yolo("runs/detect/val/labels", 0.9),
    "Ultralytics' JSON": results([1, 2, 3]),
    "named CSV": table(["FOX", "Hen"]),
    "numbered CSV": table([0, 1]),
}


@pytest.mark.parametrize("predictions", PREDICTIONS)
@pytest.mark.parametrize("truth", TRUTHS)
def test_perfect_predictions_score_1_whichever_tools_wrote_the_files(truth, predictions):
    files = TRUTHS[truth] | PREDICTIONS[predictions]
    assert (mean_ap(files), len(dataset(files).images)) == (1, 3)


def test_coco_ids_are_kept():
    data = dataset(instances(class_ids=(4, 18)) | results([70, 71, 72], (4, 18)))
    assert (data.image_ids, data.category_ids, data.names) == ([70, 71, 72], [4, 18], CLASSES)


def test_ids_that_fit_both_as_ids_and_as_names_are_asked_about():
    assert question(instances((3, 1, 2)) | results([1, 2, 3])).key == "ids:results.json"


def test_numbers_with_no_names_on_either_side():
    assert mean_ap(yolo("labels") | yolo("found", 0.9)) == 1
    assert mean_ap(yolo("labels") | pictures() | results([1, 2, 3])) == 1


def test_numbers_that_the_boxes_contradict_are_asked_about():
    files = voc() | {"classes.txt": "fox\nhen\nowl"} | table([1, 2])
    asked = question(files)
    assert "from 1: 1 is fox, 2 is hen (6 of 6" in asked.options["2"]
    assert mean_ap(files, **{asked.key: "2"}) == 1


@pytest.mark.parametrize("found", [yolo("found", 0.9), table(["Fuchs", "Huhn"])])
def test_classes_that_do_not_match_are_asked_about(found):
    asked = question(voc() | found)
    assert "match none of the true classes" in asked.text
    assert [mean_ap(voc() | found, **{asked.key: each}) for each in ("overlap", "keep")] == [1, 0]


def test_images_that_mostly_do_not_match_are_asked_about():
    files = voc() | table(stems=["0001", "x", "y"])
    asked = question(files)
    assert "only 1 of its images" in asked.text
    assert len(dataset(files, **{asked.key: "matching"}).images) == 3


def test_predictions_for_an_image_with_no_truth_are_false_alarms():
    files = voc() | table(stems=[*STEMS, "0000"])
    data = dataset(files)
    assert [data.images[at] for at in data.unlabelled] == ["0000.png"]
    assert sum(map(len, data.detections)) == 8


def test_a_yolo_picture_with_no_label_file_has_no_objects():
    stems = [*STEMS, "sky"]
    chart = {"runs/detect/val/PR_curve.png": png()}
    data = dataset(yolo("labels") | pictures(stems=stems) | yolo("found", 0.9, stems) | chart)
    assert (data.images[3:], data.unlabelled, len(data.detections[3])) == (["sky.png"], [], 2)


@pytest.mark.parametrize(
    "nothing",
    [{"r.json": "[]"}, {"r.csv": "x1,y1,x2,y2"}, {f"found/{stem}.txt": "" for stem in STEMS}],
)
def test_an_empty_predictions_file_found_nothing(nothing):
    data = dataset(voc() | nothing)
    assert (sum(map(len, data.truths)), sum(map(len, data.detections))) == (6, 0)


def test_only_the_split_that_has_predictions_is_scored():
    files = yolo("train/labels", stems=["a", "b"]) | yolo("test/labels")
    assert dataset(files).splits == ["train"] * 2 + ["test"] * 3
    files |= yolo("runs/detect/val/labels", 0.9)
    assert (mean_ap(files), mean_ap(files, split="train+test")) == (1, pytest.approx(0.6))


def test_lists_give_the_splits():
    lists = {"train.txt": "data/0001.png", "val.txt": "data/0002.png\ndata/0003.png"}
    assert dataset(yolo("labels") | lists).splits == ["train", "valid", "valid"]


def test_names_that_repeat_across_splits():
    files = yolo("train/labels") | yolo("valid/labels") | pictures("train/images")
    files |= pictures("valid/images", STEMS[:1])
    assert dataset(files).pictures[2:] == ["train/images/0003.png", "valid/images/0001.png", "", ""]
    assert dataset(files | yolo("found/val", 0.9)).splits == ["valid"] * 3
    assert list(question(files | yolo("found", 0.9)).options) == ["train/labels", "valid/labels"]


@pytest.mark.parametrize("start", ["./", "../set/"])
def test_names_that_repeat_under_a_relative_path(start):
    files = yolo(f"{start}train/labels") | yolo(f"{start}valid/labels")
    assert mean_ap(files | yolo(f"{start}found/val", 0.9)) == 1


def test_predictions_saved_without_scores_are_asked_about():
    files = yolo("labels") | yolo("found")
    assert mean_ap(files, **{question(files).key: "second predicts"}) == 1
    assert mean_ap(files, **{"role:found/*.txt": "predictions"}) == 1


def test_two_models_are_not_mixed_unasked():
    assert question(yolo("labels") | yolo("a", 0.9) | yolo("b", 0.8)).key == "rivals:b/*.txt"


def test_predictions_for_a_few_of_many_images_are_asked_about():
    files = yolo("labels", stems=range(20)) | yolo("found", 0.9, range(4))
    assert question(files).key == "coverage"
    assert [mean_ap(files, coverage=each) for each in ("covered", "all")] == [1, pytest.approx(0.2)]


def test_fractions_against_pixels_need_the_pictures():
    assert "Bring the pictures" in question(yolo("labels") | NAMES | table()).text


def test_a_file_that_names_no_image_is_about_the_one_picture():
    found = {"mine.csv": "x1,y1,x2,y2,class,score\n20,10,60,90,fox,0.9"}
    data = dataset(instances() | found | pictures(stems=["0002"]))
    assert (data.images, len(data.detections[0])) == (["0002.png"], 1)


def test_results_of_another_image_stay_off_the_picture():
    for image_id in (71, 99):
        data = on_picture(read(instances() | results([image_id])), "0001.png")
        assert (len(data.truths[0]), len(data.detections[0])) == (2, 0)


@pytest.mark.parametrize("found", [table([2, 1]), results([70, 71, 72], (2, 1))])
def test_class_numbers_in_another_order_are_asked_about(found):
    asked = question(instances() | found)
    assert mean_ap(instances() | found, **{asked.key: list(asked.options)[-1]}) == 1


def test_one_stray_prediction_does_not_bring_in_its_split():
    files = yolo("train/labels", stems="abc") | yolo("valid/labels")
    assert "1 of the 3 train" in question(files | yolo("found", 0.9, [*STEMS, "a"])).text


def test_one_run_as_text_and_as_json_counts_once():
    files = TRUTHS["YOLO"] | yolo("runs/labels", 0.9) | results([1, 2, 3])
    assert sum(map(len, dataset(files).detections)) == 6


def test_cvats_label_map_names_the_classes():
    label_map = "# label:color_rgb:parts:actions\nbackground:0,0,0::\nfox:250,50,83::\nhen:::"
    assert mean_ap(voc() | {"labelmap.txt": label_map} | yolo("found", 0.9)) == 1
