import json
import subprocess
import sys
import sysconfig
import tomllib
from http.client import HTTPConnection

import psutil
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from scripts.serving import ROOT, Server
from stage import parcels

# Lets a test cut or delay the stage's socket, and counts the frames that come over it.
METERED_SOCKET = """
window.WebSocket = class extends WebSocket {
  constructor(url, ...rest) {
    super(url, ...rest);
    if (!String(url).endsWith("/live")) return;
    window.live = this;
    this.addEventListener("message", () => (window.frames_seen = (window.frames_seen ?? 0) + 1));
  }
  send(data) {
    if (this === window.live && window.delay) setTimeout(() => super.send(data), window.delay);
    else super.send(data);
  }
};"""


def parcel(header):
    return parcels.pack(header, {}).decode()


@pytest.fixture
def lab(lab):
    lab.page.add_init_script(METERED_SOCKET)
    return lab


@pytest.mark.parametrize("blocked", ["refused", "swallowed", "with HTTP"])
def test_it_works_without_the_socket(new_lab, blocked, photo, tmp_path):
    lab = new_lab()
    lab.page.route_web_socket("**/live", lambda socket: blocked == "swallowed" or socket.close())
    if blocked == "with HTTP":
        lab.page.route("**/live", lambda route: route.fulfill(status=403, body="No."))
    lab.open("box").drag(lab.at(450, 355), lab.at(200, 355), release=False)
    assert float(lab.read("bx")[0]) == pytest.approx(0.25, abs=0.003)
    lab.page.mouse.up()
    assert lab.visit("Grid").slide("Grid size", 5).read("cells") == ["25"]
    assert len(json.loads(lab.upload(photo).download("Save", tmp_path).read_text())["items"]) == 1


def test_the_socket_drops_mid_drag(lab):
    lab.open("box").drag(lab.at(40, 40), lab.at(100, 100), release=False)
    lab.page.evaluate("window.old = live; live.close()")
    lab.page.mouse.move(*lab.at(200, 150), steps=4)
    lab.page.mouse.up()
    assert lab.corners("objects:1") == pytest.approx([40, 40, 200, 150], abs=1)
    lab.page.wait_for_function("live !== old && live.readyState === 1")


def test_with_delay_the_box_keeps_up_and_the_last_position_wins(lab):
    lab.open("box").page.evaluate("window.delay = 150")
    lab.page.mouse.move(*lab.at(450, 355))
    lab.page.mouse.down()
    for x in range(440, 190, -10):
        lab.page.mouse.move(*lab.at(x, 355))
        assert lab.across(lab.box("objects:0"))[0] == pytest.approx(lab.at(x, 355)[0], abs=2)
    lab.page.mouse.up()
    assert lab.corners("objects:0") == pytest.approx([50, 290, 350, 420], abs=1)
    lab.visit("Grid").drag(
        lab.across(lab.slider("Grid size"), 0.1), lab.across(lab.slider("Grid size"), 0.99)
    )
    assert (lab.read("cells"), lab.slider("Grid size").input_value()) == (["361"], "19")


@pytest.mark.parametrize("delay", [0, 300])
def test_a_box_can_be_taken_nudged_and_deleted_as_soon_as_it_is_drawn(lab, delay):
    def drag(*corners):
        lab.page.mouse.move(*lab.at(*corners[:2]))
        lab.page.mouse.down()
        lab.page.mouse.move(*lab.at(*corners[2:]), steps=2)
        lab.page.mouse.up()

    lab.open("box").page.evaluate(f"window.delay = {delay}")
    drag(40, 40, 200, 150)
    drag(500, 40, 600, 150)
    drag(120, 95, 220, 125)
    lab.page.keyboard.press("ArrowDown")
    assert lab.corners("objects:1") == pytest.approx([140, 80, 300, 190], abs=2)
    assert lab.corners("objects:2") == pytest.approx([500, 40, 600, 150], abs=2)
    drag(650, 40, 750, 150)
    lab.page.keyboard.press("Delete")
    assert lab.settle().stage.locator("[data-box]").count() == 3


def test_with_delay_an_arrow_key_moves_a_box_from_where_undo_leaves_it(lab):
    x1, y1, x2, y2 = lab.open("box").corners("objects:0")
    lab.drag(lab.at(450, 355), lab.at(200, 355)).page.evaluate("window.delay = 300")
    for key in ("Control+z", "ArrowUp", "ArrowUp", "ArrowLeft", "Control+z"):
        lab.page.keyboard.press(key)
    assert lab.corners("objects:0") == [x1, y1 - 20, x2, y2 - 20]


def test_undo_while_an_arrow_key_is_held_takes_its_steps_back(lab):
    before = lab.open("box").corners("objects:0")
    lab.page.mouse.click(*lab.at(450, 355))
    lab.settle().page.keyboard.down("ArrowUp")
    lab.settle().page.keyboard.press("Control+z")
    lab.page.keyboard.up("ArrowUp")
    assert lab.corners("objects:0") == before
    assert lab.press("Redo").corners("objects:0")[1] == before[1] - 10


def test_bad_messages_are_refused_and_disturb_nobody(server):
    url = server.url.replace("http", "ws") + "/live"
    good = {"page": "grid", "action": "set_field", "arguments": ["grid_size", None, 4]}
    with connect(url, origin=server.url, max_size=None) as bystander:
        assert bystander.recv() == "ready"
        for origin in (None, "null", "http://127.0.0.1:1", "https://other.example"):
            with pytest.raises(InvalidStatus), connect(url, origin=origin):
                pass
        for message in (
            "{",
            b"\0",
            parcel(good | {"page": "?"}),
            parcel(good | {"label": "x" * parcels.MAX_HEADER_BYTES}),
        ):
            with connect(url, origin=server.url) as socket:
                socket.recv()
                socket.send(message)
                with pytest.raises(ConnectionClosed, match="1008"):
                    socket.recv()
        bystander.send(parcel(good | {"state": '{"grid_size": 1e9}'}))
        assert parcels.unpack(bystander.recv())[0]["refused"]
        bystander.send(parcel(good))
        assert json.loads(parcels.unpack(bystander.recv())[0]["state"])["grid_size"] == 4


@pytest.mark.parametrize(
    ("headers", "body", "status"),
    [
        ({}, parcel({"page": "iou"}), 200),
        ({"Origin": "https://other.example"}, parcel({"page": "iou"}), 403),
        ({"Content-Length": str(10**9)}, "", 413),
        ({}, '{"page": "iou", "attached": [["file/a", 9]]}\n', 400),
    ],
)
def test_http_has_the_same_guards(server, headers, body, status):
    connection = HTTPConnection("127.0.0.1", server.port)
    connection.request("POST", "/live", body, {"Origin": server.url} | headers)
    assert connection.getresponse().status == status


def test_the_wheel_serves_from_any_folder_on_loopback_under_a_prefix(lab, tmp_path, photo):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "-o", tmp_path, ROOT],
        check=True,
        capture_output=True,
    )
    home = tmp_path / "env"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
    paths = sysconfig.get_paths(vars={"base": home, "platbase": home})
    # The dependencies are borrowed from this environment, which does not hold the project.
    with open(f"{paths['purelib']}/borrowed.pth", "w") as borrowed:
        borrowed.write(sysconfig.get_path("purelib"))
    install = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        home,
        "install",
        "--no-deps",
        *tmp_path.glob("*.whl"),
    ]
    subprocess.run(install, check=True, capture_output=True)

    with Server(
        "--server.baseUrlPath=a/lab", command=[f"{paths['scripts']}/detection-lab"], folder=tmp_path
    ) as server:
        listening = [
            c.laddr.ip for c in server.process.net_connections() if c.status == psutil.CONN_LISTEN
        ]
        assert listening == ["127.0.0.1"]
        assert lab.open(f"{server.url}/a/lab/nms").read("candidates") == ["361"]
        assert lab.page.evaluate("frames_seen") > 1
        assert lab.upload(photo).read("candidates") == ["0"]


def test_the_classroom_flag_shows_an_address_and_opens_the_server(monkeypatch, capsys):
    import launcher

    started = []
    monkeypatch.setattr(launcher, "streamlit", lambda arguments, **_: started.extend(arguments))
    monkeypatch.setattr(launcher, "network_addresses", lambda: ["192.0.2.7"])
    monkeypatch.setenv("STREAMLIT_SERVER_ADDRESS", "127.0.0.1")  # the flag overrides it
    monkeypatch.setattr(sys, "argv", ["detection-lab", "--classroom", "--server.port", "9000"])
    launcher.main()
    shown = capsys.readouterr().out
    assert ("http://192.0.2.7:9000/" in shown, "█" in shown) == (True, True)
    assert "--server.address=0.0.0.0" in started
    # The lecturer's own browser opens the address that holds their work.
    usual = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())["server"]["address"]
    assert f"--browser.serverAddress={usual}" in started

    sys.argv += ["--server.address", "192.0.2.8"]
    launcher.main()
    assert "http://192.0.2.8:9000/" in capsys.readouterr().out
    sys.argv[-1] = "127.0.0.1"
    with pytest.raises(SystemExit):
        launcher.main()
    assert "serves the network" in capsys.readouterr().err


def test_both_ways_follow_streamlits_allowed_hosts_and_origins():
    flags = "--server.allowedHosts=lab.example", "--server.corsAllowedOrigins=https://uni.example"
    upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = "A" * 22 + "=="

    def status(method, path, headers, body=None):
        connection = HTTPConnection("127.0.0.1", server.port)
        connection.request(method, path, body, headers)
        return connection.getresponse().status

    with Server(*flags) as server:
        for host, origin, allowed in (
            ("lab.example", "http://lab.example", True),
            ("lab.example", "https://uni.example", True),
            ("rebound.example", "http://rebound.example", False),
            ("rebound.example", "https://uni.example", False),
        ):
            headers = {"Host": host, "Origin": origin}
            sockets = [
                status("GET", path, headers | upgrade) for path in ("/live", "/_stcore/stream")
            ]
            posted = status("POST", "/live", headers, parcel({"page": "iou"}))
            assert [*sockets, posted] == ([101, 101, 200] if allowed else [403] * 3), headers
