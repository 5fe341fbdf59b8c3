import io

from PIL import Image

from stage.sharing.uploads import Tray, understand

TRUTH = b"file,xmin,ymin,xmax,ymax\na.jpg,0,0,9,9\nb.jpg,0,0,5,5"
OTHER = b"file,xmin,ymin,xmax,ymax,score\nz.jpg,0,0,9,9,0.5"


def bring(*batches, as_many=False):
    tray = Tray()
    for files in batches:
        found = understand(tray, files, as_many)
        tray = found.tray
    return found


def picture():
    Image.new("RGB", (40, 30)).save(out := io.BytesIO(), "png")
    return out.getvalue()


def counts(found):
    return len(found.upload.boxes.truths[0]), len(found.upload.boxes.detections[0])


def test_boxes_may_come_before_their_picture():
    assert counts(bring({"t.csv": TRUTH}, {"a.png": picture()})) == (1, 0)


def test_files_about_other_images_do_not_linger():
    assert counts(bring({"t.csv": TRUTH}, {"d.csv": OTHER})) == (0, 1)
    assert counts(bring({"t.csv": TRUTH}, {"a.png": picture(), "d.csv": OTHER})) == (0, 1)
    assert counts(bring({"a.png": picture(), "t.csv": TRUTH}, {"b.png": picture()})) == (0, 0)


def test_results_for_other_images_are_refused_when_evaluating():
    assert "none of its images" in bring({"t.csv": TRUTH}, {"d.csv": OTHER}, as_many=True).error


def test_a_file_made_for_another_size_is_pointed_out():
    labels = b"file,width,height,xmin,ymin,xmax,ymax\na.png,80,60,0,0,9,9"
    assert "made for 80 × 60" in bring({"a.png": picture(), "t.csv": labels}).account[-1]
