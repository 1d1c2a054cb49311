import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { binary, eventually } from "./host.mjs";
import { PHONE, assertAccessible, button, openTab, shown, visit } from "./world.mjs";

// The demonstration's indexer, downloader and media server are stand-ins; its host is the real one.
test("an acquisition shows its candidate, then its progress", async (t) => {
  const demo = spawn(process.env.ANCIENT_DEMO ?? "", ["-binary", binary, "-download", "3s"]);
  t.after(() => demo.kill() && once(demo, "exit"));
  let output = "";
  demo.stdout.on("data", (chunk) => (output += chunk));
  const link = await eventually(
    "the demonstration prints its link",
    () => /http\S+#pair=[\w-]+(?=\s)/.exec(output)?.[0],
  );

  const page = await visit(t, link ?? "", PHONE);
  await openTab(page, "Inbox");
  await page.getByRole("link", { name: /Pioneer/ }).click();
  const card = page.locator("article.job");
  await shown(card, /^24 MB/);
  await assertAccessible(page);

  const progress = card.locator("li.running progress").waitFor();
  await button(card, "Approve and run").click();
  await progress;
  await shown(card, "Completed and observed");
  assert.equal(await card.locator("li.done").count(), 4);
});
