const TIMEOUT_MS = 60_000;

/** Unlike `AbortSignal.timeout`, it leaves no timer behind: those count against a Worker's limits until they fire. */
export function createDeadline(cancellation: AbortSignal | undefined) {
  const controller = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  return {
    start(): AbortSignal {
      cancellation?.throwIfAborted();
      timer = setTimeout(() => controller.abort(new Error(`no reply in ${TIMEOUT_MS / 1000} s`)), TIMEOUT_MS);
      return cancellation ? AbortSignal.any([controller.signal, cancellation]) : controller.signal;
    },
    end(): void {
      if (timer !== undefined) clearTimeout(timer);
    },
  };
}

/** The same response, whose body fails when it stalls. */
export function withBodyDeadline(response: Response, cancellation: AbortSignal | undefined): Response {
  const reader = response.body?.getReader();
  if (!reader) return response;
  const body = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const deadline = createDeadline(cancellation);
        const signal = deadline.start();
        signal.onabort = () => reader.cancel().catch(() => undefined);
        const { done, value } = await reader.read().finally(deadline.end);
        signal.onabort = null;
        signal.throwIfAborted();
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: () => void reader.cancel().catch(() => undefined),
    },
    { highWaterMark: 0 },
  );
  return new Response(body, { status: response.status, headers: response.headers });
}
