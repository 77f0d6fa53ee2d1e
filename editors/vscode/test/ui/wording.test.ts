import assert from "node:assert/strict";
import { describe, it } from "node:test";
import type { Status } from "../../src/server/server.ts";
import { forEditor, remedyButtons, statusView } from "../../src/ui/wording.ts";

const ready: Status = { state: "ready", message: "Ready", model: "small" };

describe("the status", () => {
  it("says in a word what goes on", () => {
    const waiting: Status = { ...ready, state: "loading", waitingFor: "download" };
    for (const [view, summary, alert] of [
      [statusView("automatic", ready), "ready"],
      [statusView("automatic", ready, "1 ms", "busy"), "busy"],
      [statusView("automatic", ready, "1 ms", { reason: null }), "1 ms"],
      [statusView("manual", ready, "1 ms", { reason: "nothing" }), "manual, nothing"],
      [statusView("automatic", { ...ready, state: "loading" }, undefined, "busy"), "loading"],
      [statusView("automatic", waiting), "download a model?", "warning"],
      [statusView("automatic", { ...waiting, state: "error" }), "download a model?", "warning"],
      [statusView("snoozed", { ...ready, state: "error" }), "error", "error"],
      [statusView("off for this language", waiting), "off for this language"],
    ] as const) {
      assert.deepEqual([view.summary, view.alert], [summary, alert]);
    }
  });

  it("gives the cause first, then a remedy for the editor", () => {
    const [cause, remedy] = ["No such file", "Check the path, or see `infill models list`."];
    const status: Status = { state: "error", message: "", model: null, cause, remedy };
    assert.deepEqual(statusView("automatic", status).tooltip.split("\n").slice(0, 2), [
      cause,
      "Check the path, or see Infill: Select Model.",
    ]);
    assert.equal(forEditor("Run `infill models pull x`."), "Run Infill: Select Model.");
  });

  it("names a command of the editor for each remedy, with its button", () => {
    for (const [remedy, worded, ...buttons] of [
      ["Run `infill doctor`.", "Run Infill: Run Doctor.", "Run Doctor"],
      ["Run `infill check` on the model.", "Run Infill: Check Model.", "Check Model"],
      ["`infill check --static` reads it.", "Infill: Check Model reads it.", "Check Model"],
      ["Choose a smaller model.", "Choose a smaller model.", "Select Model"],
      ["Use `infill models import`.", "Use `infill models import` (in VS Code's terminal)."],
    ] as const) {
      assert.deepEqual([forEditor(remedy), ...remedyButtons(remedy)], [worded, ...buttons]);
    }
  });
});
