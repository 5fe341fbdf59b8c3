// Paints many boxes on a canvas. Each is six int16: four corners, a colour and an opacity.
const CLOUD_UNITS = 8000;
const cloudsOf = new WeakMap();

const canvasSizes = new ResizeObserver((entries) => {
  for (const { target: canvas, contentRect } of entries) {
    canvas.width = Math.round(contentRect.width * devicePixelRatio);
    canvas.height = Math.round(contentRect.height * devicePixelRatio);
    drawClouds(canvas);
  }
});

export function paintClouds(canvas, clouds) {
  const old = cloudsOf.get(canvas);
  cloudsOf.set(canvas, clouds);
  if (!old) canvasSizes.observe(canvas);
  else if (JSON.stringify(old) !== JSON.stringify(clouds)) drawClouds(canvas);
}

function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Int16Array(bytes.buffer);
}

function drawClouds(canvas) {
  const context = canvas.getContext("2d");
  const across = canvas.width / CLOUD_UNITS;
  const down = canvas.height / CLOUD_UNITS;
  const thickness = Math.max(1, canvas.width / 720);
  context.clearRect(0, 0, canvas.width, canvas.height);
  for (const { boxes, palette, weight } of cloudsOf.get(canvas)) {
    const rows = unpack(boxes);
    const line = Math.max(1, Math.round(weight * thickness));
    const inset = (line % 2) / 2; // lines on whole pixels need no smoothing, which is slow
    context.lineWidth = line;
    let colour = -1;
    for (let i = 0; i < rows.length; i += 6) {
      if (rows[i + 4] !== colour) {
        colour = rows[i + 4];
        context.fillStyle = context.strokeStyle = palette[colour];
      }
      context.globalAlpha = rows[i + 5] / 255;
      const x = Math.round(rows[i] * across);
      const y = Math.round(rows[i + 1] * down);
      const width = Math.round(rows[i + 2] * across) - x;
      const height = Math.round(rows[i + 3] * down) - y;
      if (weight) context.strokeRect(x + inset, y + inset, width, height);
      else context.fillRect(x, y, width, height);
    }
  }
}
