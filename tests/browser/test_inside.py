from playwright.sync_api import expect


def maps(lab):
    return lab.stage.locator(".overview image")


def pictures(lab):
    return maps(lab).evaluate_all("all => all.map((each) => each.getAttribute('href'))")


def test_the_maps_follow_a_drag_and_a_click_picks_a_number(lab):
    lab.open("train").press("Inside").press("Out of sight")
    before, value = pictures(lab), lab.read("value")
    lab.drag(lab.at(380, 360), lab.at(620, 360), release=False)
    assert not set(pictures(lab)) & set(before)
    assert lab.read("value") != value
    lab.page.mouse.up()

    lab.page.mouse.click(*lab.across(maps(lab).nth(4), 0.47, 0.37))
    expect(lab.stage.get_by_role("heading", name="pool 2, map 2", exact=True)).to_be_visible()
    expect(lab.stage.get_by_role("spinbutton", name="Column")).to_have_value("9")
    value = lab.read("value")
    assert lab.press("Trace back").read("value") == value
    assert lab.stage.locator(".panel").evaluate("e => e.scrollHeight <= e.clientHeight")


def test_the_maps_follow_the_checkpoint(lab):
    lab.open("train").press("Inside").choose("Grid", "8 × 8")
    untrained = pictures(lab)
    lab.press("Step")
    expect(lab.slider("Checkpoint")).to_have_attribute("aria-valuetext", "step 20", timeout=60_000)
    assert not set(pictures(lab)[1:]) & set(untrained)
    assert pictures(lab.slide("Checkpoint", 0)) == untrained
