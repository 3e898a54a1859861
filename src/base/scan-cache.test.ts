import { afterEach, expect, test, vi } from "vitest";
import { ScanCache } from "./scan-cache.ts";

afterEach(() => vi.useRealTimers());

/** Each scan takes a second, and gives what the input was at its start. */
function scanning(isSmall) {
  vi.useFakeTimers({ toFake: ["performance", "setTimeout"] });
  const input = { value: 0, scans: 0 };
  const cache = new ScanCache(
    () => {
      const { value } = input;
      input.scans++;
      return new Promise((resolve) => setTimeout(resolve, 1000, value));
    },
    () => isSmall,
  );
  const read = async (ms = 2000) => (await Promise.all([cache.get(input.value), vi.advanceTimersByTimeAsync(ms)]))[0];
  return { input, cache, read };
}

test("a small scan is never older than the call, and those who wait share one", async () => {
  const { input, cache, read } = scanning(true);
  const early = cache.get(0);
  input.value = 1;
  const late = cache.get(1);
  expect([await read(), await early, await late, input.scans]).toEqual([1, 0, 1, 2]);
});

test("a large scan lags while it is repeated, but not after a long pause", async () => {
  const { input, read } = scanning(false);
  await read();
  input.value = 1;
  expect([await read(10_000), input.scans, await read(), await read()]).toEqual([0, 1, 0, 1]);
  await vi.advanceTimersByTimeAsync(200_000);
  input.value = 2;
  expect(await read()).toBe(2);
});
