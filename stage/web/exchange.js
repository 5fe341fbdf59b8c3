// One request and its reply. The server is only a cache, so it may first ask for items.
import { pack, unpack } from "./parcels.js";
import { heldSprites, keepSprites } from "./sprites.js";

const MAX_ROUNDS = 8;
const READ_AT_ONCE = 100;
const LOST = "Part of that is no longer in this browser, so it cannot be shown.";
const CROWDED = "The server is too full to hold your files just now. Try again in a moment.";

const refusal = (notice) => ({ refused: true, notice });

export async function exchange(send, work, request, { files = [], ...how }) {
  const attachments = new Map();
  for (let at = 0; at < files.length; at += READ_AT_ONCE) {
    const batch = files.slice(at, at + READ_AT_ONCE);
    const read = await Promise.all(batch.map((file) => file.arrayBuffer().catch(() => null)));
    for (const [index, { name }] of batch.entries()) {
      if (!read[index]) return refusal(`Not opened: ${name} could not be read.`);
      attachments.set(`file/${name}`, new Uint8Array(read[index]));
    }
  }
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const header = { ...request, have: heldSprites(), records: request.live ? {} : work.records };
    const reply = unpack(await send(pack(header, attachments), how));
    if (!reply.need) {
      if (reply.records) work.keep(reply);
      if (reply.sprites) await keepSprites(reply, work);
      return reply;
    }
    for (let at = 0; at < reply.need.length; at += READ_AT_ONCE) {
      const keys = reply.need.slice(at, at + READ_AT_ONCE);
      const found = await Promise.all(keys.map((key) => work.item(key)));
      if (!found.every(Boolean)) return refusal(LOST);
      keys.forEach((key, index) => attachments.set(`item/${key}`, found[index]));
    }
  }
  return refusal(CROWDED);
}
