/** Makes a queue that runs one piece of work at a time. Work that is aborted while it waits rejects at once. */
export function oneAtATime() {
  let last: Promise<unknown> = Promise.resolve();
  return <Result>(work: () => Promise<Result>, signal?: AbortSignal) =>
    new Promise<Result>((resolve, reject) => {
      signal?.throwIfAborted();
      const leave = () => reject(signal?.reason);
      signal?.addEventListener('abort', leave);
      last = last
        .then(() => {
          signal?.removeEventListener('abort', leave);
          signal?.throwIfAborted();
          return work();
        })
        .then(resolve, (error) => reject(signal?.aborted ? signal.reason : error));
    });
}
