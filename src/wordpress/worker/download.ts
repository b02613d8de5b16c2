import { ignore } from '../../core/ignore.js';

export async function download(url: string): Promise<Response> {
  const response = await fetch(url).catch(ignore());
  if (response?.ok) return response;
  throw new Error(`${url} could not be loaded. Is pagewire still running?`);
}
