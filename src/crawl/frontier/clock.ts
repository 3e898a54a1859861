/** Time is a parameter, so that tests can run hours of politeness in an instant. */
export interface Clock {
  /** Milliseconds from any fixed moment. It never goes back. */
  now(): number;
  /** Returns the function that calls it off. */
  after(ms: number, callback: () => void): () => void;
}

export const SYSTEM_CLOCK: Clock = {
  now: () => performance.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, Math.min(ms, 2 ** 31 - 1));
    return () => clearTimeout(timer);
  },
};
