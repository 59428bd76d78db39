// Waiting that an AbortSignal can end.

/** Resolves after `ms`, or as soon as `signal` aborts. */
export function pause(ms, signal) {
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", finish);
      resolve();
    };
    const timer = setTimeout(finish, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", finish);
  });
}

/** Jitter keeps a restarted server's players from all coming back at once. */
export const withJitter = (ms) => ms * (1 + Math.random() / 2);

/** Runs `task` every `ms`, counted from the end of its last run, until `signal` aborts. */
export async function repeat(ms, signal, task) {
  for (await pause(ms, signal); !signal.aborted; await pause(ms, signal)) await task();
}
