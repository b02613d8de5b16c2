// The schemas of arguments that several built-in tools take.

/** The schema of a tab's number, whose description begins with `purpose`. */
export function pageNumberSchema(purpose: string): { type: 'integer'; description: string } {
  return { type: 'integer', description: `${purpose}: a number from webmcp_list_pages.` };
}

/** The schema of the offset into a list of `items` that is too long for one answer. */
export function listOffsetSchema(items: string): { type: 'integer'; minimum: 0; description: string } {
  return { type: 'integer', minimum: 0, description: `How many ${items} to skip, for a list that came in parts.` };
}
