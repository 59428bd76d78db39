// What the page must know of a game before a server has described it.

/** Whether best play is known in every position, as `Rules.is_solved` says on the server. */
export const isSolved = ({ size }) => size === 3;
