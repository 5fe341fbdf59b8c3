// Pictures travel once. A reply names those it uses, and carries only the ones we lack.
const MAX_SPRITES = 150;
const urls = new Map();

export const spriteUrl = (source) => urls.get(source);
export const heldSprites = () => [...urls.keys()];

export async function keepSprites({ sprites, attached }, work) {
  const keep = async (source) => {
    const own = source.startsWith("item/");
    const bytes =
      attached?.get(source) ?? (await (own ? work.item(source.slice(5)) : work.find(source)));
    if (bytes && !urls.has(source))
      urls.set(source, URL.createObjectURL(new Blob([bytes], { type: "image/jpeg" })));
  };
  const lacking = sprites.filter((each) => !urls.has(each));
  if (lacking.length) await Promise.all(lacking.map(keep));
  for (const [source, url] of urls) {
    if (urls.size <= MAX_SPRITES) break;
    if (sprites.includes(source)) continue;
    URL.revokeObjectURL(url);
    urls.delete(source);
  }
}
