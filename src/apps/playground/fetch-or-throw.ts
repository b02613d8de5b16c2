import { ignore } from '../../util/ignore.js';

export async function fetchOrThrow(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(ignore());
  if (response?.ok) return response;
  throw new Error(`${url.split('?')[0]} could not be loaded. Is pagewire still running?`);
}
