import { setTimeout } from "node:timers/promises";

/** Only a failing test waits this long; a passing one on a busy machine must never reach it. */
export const PATIENCE_MS = Number(process.env.INFILL_PATIENCE_MS ?? 60_000);
export const START_PATIENCE_MS = 180_000;

/** Repeats `check` until it stops throwing. When patience ends, its last error is the failure. */
export async function eventually<T>(
  check: () => T | Promise<T>,
  patienceMs = PATIENCE_MS,
): Promise<T> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await setTimeout(40);
    }
  }
}
