/** An http or https URL without the name and password that it may hold, for showing it. Any other text is unchanged. */
export function withoutCredentials(url: string): string {
  return url.replace(/^(https?:\/\/)[^/\\?#]*@/i, '$1');
}
