import { imageSize } from 'image-size';
import { textOf } from '../support/pagewire.js';

/** Takes a screenshot through an agent's client. Each picture has its size, and `text` is the rest of the answer. */
export async function screenshot(agent, input) {
  const result = await agent.call('webmcp_screenshot', input);
  const images = result.content.filter(({ type }) => type === 'image');
  const pictures = images.map(({ data }) => ({ data, ...imageSize(Buffer.from(data, 'base64')) }));
  return { ...pictures[0], pictures, text: textOf(result), isError: result.isError };
}

/**
 * For each picture, the box of its pure red, green and blue pixels and of the first label's color, as
 * `{ red: { x, y, width, height } }`. The tab's page decodes them, so it has to be of the site's own origin.
 */
export async function findColors(agent, ...pictures) {
  const url = agent.site.page({ type: 'application/json', body: JSON.stringify(pictures.map(({ data }) => data)) });
  const script = `const colors = Object.entries({ red: [255, 0, 0], green: [0, 255, 0], blue: [0, 0, 255], label: [194, 24, 91] });
    const nameAt = (pixels, at) => colors.find(([, rgb]) => rgb.every((part, index) => Math.abs(pixels[at + index] - part) < 25))?.[0];
    const found = await Promise.all((await (await fetch('${url}')).json()).map(async (data) => {
      const image = await createImageBitmap(new Blob([Uint8Array.fromBase64(data)]));
      const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d', { willReadFrequently: true });
      canvas.drawImage(image, 0, 0);
      const { data: pixels, width } = canvas.getImageData(0, 0, image.width, image.height);
      const boxes = {};
      let previous, name;
      for (let at = 0; at < pixels.length; at += 4) {
        if (pixels[at] > 200 && pixels[at + 1] > 200) continue;
        const rgb = (pixels[at] << 16) | (pixels[at + 1] << 8) | pixels[at + 2];
        if (rgb !== previous) name = nameAt(pixels, at);
        previous = rgb;
        if (!name) continue;
        const [x, y] = [(at / 4) % width, Math.floor(at / 4 / width)];
        const box = (boxes[name] ??= { x, y, right: x });
        box.x = Math.min(box.x, x);
        box.right = Math.max(box.right, x);
        box.height = y + 1 - box.y;
        box.width = box.right + 1 - box.x;
      }
      return boxes;
    }));
    'Found ' + btoa(JSON.stringify(found))`;
  return JSON.parse(atob(/Found ([\w+/=]+)/.exec(await agent.text('webmcp_evaluate', { script }))[1]));
}

/** The target for the middle of a box in a screenshot's first picture, by what the answer says of its pixels. */
export function pointOf({ text }, { x, y, width, height }) {
  const factor = Number(/coordinates by (\d+(?:\.\d+)?)/.exec(text)?.[1] ?? 1);
  const [left, top] = /add (-?\d+),(-?\d+)/.exec(text)?.slice(1).map(Number) ?? [0, 0];
  return `at ${Math.round((x + width / 2) * factor + left)},${Math.round((y + height / 2) * factor + top)}`;
}
