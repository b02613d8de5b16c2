import { ignore } from '../../util/ignore.js';

/** Fetches from pagewire's server, and throws an error that asks whether it still runs unless the response is OK. */
export async function fetchOrThrow(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(ignore());
  if (response?.ok) return response;
  throw new Error(`${url.split('?')[0]} could not be loaded. Is pagewire still running?`);
}
