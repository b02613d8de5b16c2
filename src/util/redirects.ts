/** The HTTP statuses whose `Location` a browser follows. */
export const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
