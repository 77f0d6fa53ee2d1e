// What the scripted server says.

/** A line that begins like one of these is completed to it. The first match is the best guess. */
export const LINES = [
  "total = price + tax",
  "total = price",
  "total = 0",
  "if ready:\n    start()\n    wait()",
  "function totalPrice(items) {",
  "sum += item.price * item.quantity",
  "sum += item.count * item.price",
  'print("🙂 done", item.name)',
  "slow = True",
  "grow = 1",
  "swap = 1",
];

/** The answers for these lines once the server is released, which it announces as a refresh. */
export const BETTER: Partial<Record<string, string>> = {
  unsure: "unsure = False",
  grow: "grow = 1 + 2",
  swap: "swap = 2",
};

export const POPUP_WORDS = { names: ["item", "items"], members: ["count", "price", "quantity"] };

/** While a document holds `after`, the first `site` in it, or else in sibling.py, is offered. */
export const REWRITES: { after: string; site: RegExp; text: string; oldText?: string }[] = [
  { after: "new_name", site: /old_name/, text: "new_name" },
  { after: "new_call", site: /old_call/, text: "new_call" },
  { after: "a, b", site: /(?<=f\(1)(?=\))/, text: ", 2" },
  { after: "split", site: /one; two/, text: "one\ntwo" },
  { after: "stale", site: /old_call/, text: "new_call", oldText: "what was" },
];

export const MARKUP = "[a](command:infill.toggle) $(bug) **b**";
