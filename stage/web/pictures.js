// Pictures travel once. A reply names those it uses, and carries only the ones we lack.
const MAX_PICTURES = 150;
const pictureUrls = new Map();

export const pictureUrl = (source) => pictureUrls.get(source);
export const heldPictures = () => [...pictureUrls.keys()];

function toObjectUrl(dataUrl) {
  const [header, base64] = dataUrl.split(",");
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return URL.createObjectURL(new Blob([bytes], { type: header.slice(5, header.indexOf(";")) }));
}

export function keepPictures(used) {
  for (const [source, dataUrl] of Object.entries(used)) {
    if (dataUrl && !pictureUrls.has(source)) pictureUrls.set(source, toObjectUrl(dataUrl));
  }
  for (const [source, url] of pictureUrls) {
    if (pictureUrls.size <= MAX_PICTURES) break;
    if (source in used) continue;
    URL.revokeObjectURL(url);
    pictureUrls.delete(source);
  }
}
