import type { CallResult, ToolCall } from './conversation.js';

export const IMAGE_OMITTED_NOTES = {
  refused: 'The picture is left out: this model takes none. Ask for text, or read the page instead.',
  shown: 'The picture was shown once, and is left out now.',
  noRoom: 'A picture is left out, for lack of room.',
};

export function withoutImages({ images, ...result }: CallResult, why: string): CallResult {
  return images ? { ...result, text: `${result.text}\n${why}` } : result;
}

/** Takes the pictures out of these calls' results, but for the latest `keep`. */
export function dropImages(calls: readonly ToolCall[], why: string, keep = 0): void {
  let room = keep;
  for (const call of [...calls].reverse()) {
    if (!call.result?.images) continue;
    const { images } = call.result;
    if (images.length > room)
      call.result = { ...withoutImages(call.result, why), ...(room > 0 && { images: images.slice(-room) }) };
    room -= images.length;
  }
}
