"""A user without a browser: the same messages, on both of the page's sockets."""

import asyncio
import re
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from itertools import cycle, islice
from random import Random
from typing import Any, Self, cast
from urllib.request import Request, urlopen

import numpy as np
import orjson
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed
from websockets.typing import Origin

from stage import parcels

MOVES_A_SECOND = 60
Move = tuple[Any, ...]  # an action and its arguments


class _Metered(ClientConnection):
    received = 0  # bytes, as they travel

    def data_received(self, data: bytes) -> None:
        self.received += len(data)
        super().data_received(data)


class Student(AsyncExitStack):
    def __init__(self, url: str, page: str, round_trip: float = 0) -> None:
        """Each move is held back by `round_trip` seconds, as a network would."""
        super().__init__()
        self.url, self.page, self.round_trip = url, page, round_trip
        self.reply: dict[str, Any] = {"state": "", "sprites": []}
        self.records: dict[str, Any] = {}
        self.items: dict[str, bytes] = {}
        self.component, self.asked_again = "", 0
        self._rest = 0.0  # seconds between moves, while the server is busy
        self._pending: deque[asyncio.Future[bytes]] = deque()

    async def arrive(self) -> Self:
        await asyncio.to_thread(lambda: urlopen(f"{self.url}/{self.page}").read())
        address, origin = self.url.replace("http", "ws"), Origin(self.url)
        self.stream, self.live = [
            await self.enter_async_context(
                connect(
                    f"{address}/{path}", origin=origin, max_size=None, create_connection=_Metered
                )
            )
            for path in ("_stcore/stream", "live")
        ]
        await self._rerun()
        await self.live.recv()
        self.callback(asyncio.create_task(self._listen()).cancel)
        await self.act("visit", self.page)
        return self

    async def _listen(self) -> None:
        with suppress(ConnectionClosed):
            while True:
                reply = await self.live.recv(decode=False)
                if not (answer := self._pending.popleft()).cancelled():
                    answer.set_result(reply)

    def _post(self, parcel: bytes) -> bytes:
        return urlopen(Request(f"{self.url}/live", parcel, {"Origin": self.url})).read()

    async def _carry(self, parcel: bytes, by_http: bool) -> bytes:
        if by_http:
            return await asyncio.to_thread(self._post, parcel)
        self._pending.append(answer := asyncio.get_running_loop().create_future())
        await self.live.send(parcel, text=True)
        return await answer

    def _header(self, action: str, arguments: Sequence[Any], live: bool) -> dict[str, Any]:
        header = {"action": action, "arguments": arguments, "live": live, "page": self.page}
        header |= {"state": self.reply["state"], "have": self.reply["sprites"]}
        return header | {"tab": str(id(self)), "records": {} if live else self.records}

    async def _move(self, action: str, *arguments: Any) -> bool:
        """Says whether a frame came. Parsing that is work for the user's own machine."""
        parcel = parcels.pack(self._header(action, arguments, live=True), {})
        start, has_frame, _ = (await self._carry(parcel, False)).partition(b',"parts":')
        if has_frame:
            self.reply |= orjson.loads(start + b"}")
            self._rest = self.reply["rest"] / 1000
        return bool(has_frame)

    async def act(
        self, action: str, *arguments: Any, live: bool = False, files: Mapping[str, bytes] = {}
    ) -> dict[str, Any]:
        header = self._header(action, arguments, live)
        attached = {f"file/{name}": data for name, data in files.items()}
        while True:
            by_http = bool(attached) or action == "download"
            parcel = await self._carry(parcels.pack(header, attached), by_http)
            reply, contents = parcels.unpack(parcel)
            if "need" not in reply:
                break
            self.asked_again += 1
            attached |= {f"item/{key}": self.items[f"item/{key}"] for key in reply["need"]}
        self.download = contents.get("download", b"")
        if "parts" in reply:
            self.reply, self.page = reply, reply["page"]
            self.items |= contents
            changed = self.records | reply.get("records", {})
            self.records = {name: record for name, record in changed.items() if record}
        return reply

    @property
    def received(self) -> int:
        return cast(_Metered, self.live).received

    def read(self, name: str) -> str:
        found = re.search(
            rf'"data-readout":"{name}"[^}}]*}},"([^"]*)', orjson.dumps(self.reply).decode()
        )
        return found[1] if found else ""

    async def wait_while_running(self, until: Callable[[], bool] = lambda: False) -> None:
        while self.reply["running"] and not until():
            before = self.reply["state"]
            await self.act("refresh")
            usual = 0.12 if self.reply["state"] != before else 0.3
            await asyncio.sleep(max(usual, min(self.reply.get("rest", 0) / 100, 1)))

    async def commit(self) -> None:
        """Have Streamlit redraw what is below the stage."""
        await self._rerun(
            {"view": {"id": time.time(), "page": self.page, "state": self.reply["state"]}}
        )

    async def _rerun(self, stage: object = None) -> None:
        message = BackMsg()
        message.rerun_script.page_name = self.page
        if stage:
            message.rerun_script.widget_states.widgets.add(
                id=self.component, json_value=orjson.dumps(stage).decode()
            )
        await self.stream.send(message.SerializeToString())
        while True:
            answer = ForwardMsg.FromString(await self.stream.recv(decode=False))
            self.component = answer.delta.new_element.bidi_component.id or self.component
            if answer.WhichOneof("type") == "script_finished":
                return

    async def take_a_box(self, random: Random) -> Iterator[Move]:
        """It wanders, a few pixels at a time, so no two users ask for the same frames."""
        box = self.reply["parts"]["grips"][0][1]
        await self.act("select", box["data-box"])
        turns = np.cumsum([random.gauss(0, 0.4) for _ in range(2000)]) + 7 * random.random()
        path = 60 * np.sin(np.cumsum(np.c_[np.cos(turns), np.sin(turns)], axis=0) / 24)
        corners = np.add(box["data-xyxy"], np.tile(path.round(), 2)).tolist()
        return (("place", each) for each in cycle(corners))

    async def drag(self, seconds: float, moves: Iterator[Move]) -> list[float]:
        """Gives each update's delay in ms, from the move that it answers. Paced as pace.js does."""
        delays, flying = [], set[asyncio.Task[None]]()

        async def send(move: Move, made: float) -> None:
            await asyncio.sleep(self.round_trip)
            if await self._move(*move):
                delays.append(1000 * (time.perf_counter() - made))

        start, count = time.perf_counter(), 0
        while (sent := time.perf_counter()) < start + seconds:
            due = 1 + int((sent - start) * MOVES_A_SECOND)
            move, count = [*islice(moves, max(1, due - count))][-1], due
            flying.add(task := asyncio.create_task(send(move, start + (due - 1) / MOVES_A_SECOND)))
            task.add_done_callback(flying.discard)
            await asyncio.sleep(start + due / MOVES_A_SECOND + 0.001 - sent)
            while len(flying) > self.round_trip / max(0.015, self._rest):
                await asyncio.wait(flying, return_when=asyncio.FIRST_COMPLETED)
            await asyncio.sleep(sent + self._rest - time.perf_counter())
        await asyncio.gather(*flying)
        await self.act("refresh")
        return delays


def thresholds(random: Random) -> Iterator[Move]:
    slider = random.choice(["iou_threshold", "score_threshold"])
    while True:
        yield "set_rule", slider, random.randint(20, 90) / 100


async def arrivals(url: str, pages: Sequence[str], round_trip: float = 0) -> list[Student]:
    async def one(index: int) -> Student:
        await asyncio.sleep(index / 20)
        return await Student(url, pages[index], round_trip).arrive()

    return await asyncio.gather(*map(one, range(len(pages))))


async def leave(students: Sequence[Student]) -> None:
    await asyncio.gather(*(student.aclose() for student in students))
