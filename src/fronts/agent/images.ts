import type { CallResult, ToolCall } from './conversation.js';

/** The sentences that tell a model why an image was removed from a tool's result. */
export const IMAGE_OMITTED_NOTES = {
  refused: 'The picture is left out: this model takes none. Ask for text, or read the page instead.',
  shown: 'The picture was shown once, and is left out now.',
  noRoom: 'A picture is left out, for lack of room.',
};

/** A copy of a result with its images replaced by the note `why`. */
export function withoutImages({ images, ...result }: CallResult, why: string): CallResult {
  return images ? { ...result, text: `${result.text}\n${why}` } : result;
}

/** Removes the images from these calls' results, except for the latest `keep`, and adds the note `why`. */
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
