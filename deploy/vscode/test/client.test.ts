// Everything but the editor's own API, against the real `anchors` from PATH.

import MarkdownIt from "markdown-it";
import assert from "node:assert/strict";
import { chmodSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import * as path from "node:path";
import { after, test, TestContext } from "node:test";
import { Anchors } from "../src/command";
import { findingMarkdown, intentSummary, needingAttention, snippetOf, verdict } from "../src/markdown";
import { Repository } from "../src/repository";
import { impactRows, intentRows, roleRows, Row } from "../src/rows";
import { code, notice, visible } from "../src/text";
import { AWKWARD_NAME, INVENTED, MARKUP, Shop } from "./shop";

const CLIENT = "src/redis-client.ts";
const shop = new Shop();
const anchors = new Anchors("anchors", shop.top);
const markdown = new MarkdownIt({ html: true, linkify: true });
after(() => shop.remove());

function outline(rows: Row[], indent = ""): string[] {
  return rows.flatMap((row) => [indent + row.label, ...outline(row.children ?? [], `${indent} `)]);
}

function setVariable(context: TestContext, name: string, value: string): void {
  const before = process.env[name];
  process.env[name] = value;
  context.after(() => (before === undefined ? delete process.env[name] : (process.env[name] = before)));
}

test("the side bar has the file's role, intents and impact", async () => {
  const pack = await anchors.packOfFile(CLIENT);
  assert.deepEqual(outline(roleRows(pack, CLIENT)).slice(1), [
    `Lends connections. ${MARKUP}`,
    ...["Key exports", " createRedisPool", "Depends on", " ioredis"],
  ]);
  const intents = intentRows(pack, CLIENT);
  assert.deepEqual(outline(intents), ["About this file", " increase-redis-pool", `  ${CLIENT}::createRedisPool`]);
  assert.match(intents[0]?.children?.[0]?.detail ?? "", /^unconfirmed report from chat.*, until /);
  assert.equal(intentRows(pack, "src/other.ts")[0]?.label, "Also in force");
  assert.deepEqual(outline(impactRows(await anchors.impact(CLIENT))), [
    ...["Direct users", " src/session-store.ts", "Through those users", ` ${AWKWARD_NAME}`],
  ]);
});

test("a card without a role says so", async () => {
  assert.equal(roleRows(await anchors.packOfFile(AWKWARD_NAME), AWKWARD_NAME)[0]?.label, "No sure role");
});

test("a name that looks like an option or shell code is a name", async () => {
  assert.equal((await anchors.impact(AWKWARD_NAME))[0]?.file, AWKWARD_NAME);
  assert.equal(roleRows(await anchors.packOfFile(AWKWARD_NAME), AWKWARD_NAME)[0]?.detail, AWKWARD_NAME);
});

test("the summary has tags, and nothing of the channel", async () => {
  const summary = intentSummary(await anchors.packOfBranch());
  assert.equal(summary, "### Intents\n\nDecided in chat:\n- `increase-redis-pool`\n");
});

test("an unreadable store is not shown as having no intents", async (context) => {
  shop.write({ "../broken.db": "not a database".repeat(100) });
  setVariable(context, "ANCHORS_STORE", `sqlite:///${shop.scratch}/broken.db`);
  const pack = await anchors.packOfBranch();
  assert.throws(() => intentSummary(pack), /intents are unavailable/);
  assert.match(intentRows(pack, CLIENT)[0]?.label ?? "", /intents are unavailable/);
});

test("verify reports an invented name with its place, although it exits 1", async () => {
  shop.write(INVENTED);
  const findings = await anchors.verify();
  const [first] = needingAttention(findings);
  assert.ok(first);
  assert.match(verdict(findings), /^\d checks? failed/);
  assert.deepEqual([first.file, first.line], ["src/report.ts", 2]);
  assert.match(markdown.render(findingMarkdown(first)), /<strong>Failed<.*<code>.*drainPool/);
});

test("a fenced block in the prompt is checked in place of the branch", async () => {
  const block = '```TypeScript\r\nimport { emptyPool } from "./src/redis-client";\r\n```';
  const findings = needingAttention(await anchors.verify(snippetOf(`is this right? ${block}\nthanks`)));
  assert.equal(findings.length, 1);
  assert.match(findings[0]?.evidence ?? "", /emptyPool/);
  assert.equal(snippetOf("the `pool` change"), undefined);
  assert.deepEqual(snippetOf("````diff\n```\n````"), { text: "```\n", language: "" });
  for (const prompt of ["```ts one()```", `${block}\n${block}`]) assert.throws(() => snippetOf(prompt), /one block/);
});

test("a failure names its cause", async () => {
  await assert.rejects(anchors.packOfFile("gone.ts"), /^Error: 'gone.ts' is not an indexed file/);
  await assert.rejects(new Anchors("anchors", shop.top, "--help").verify(), /--help/);
  await assert.rejects(new Anchors(`${shop.scratch}/anchors`, shop.top).verify(), /not found. Install/);
  await assert.rejects(new Anchors("true", shop.top).verify(), /printed no JSON/);
  await assert.rejects(anchors.verify(undefined, AbortSignal.abort()), /aborted/);
});

test("a program in the repository is never taken for the command", async (context) => {
  shop.write({ "own-tool": "#!/bin/sh\necho '{}'\n" });
  chmodSync(path.join(shop.top, "own-tool"), 0o755);
  await assert.rejects(new Anchors("./own-tool", shop.top).verify(), /absolute path/);
  setVariable(context, "PATH", ".:");
  await assert.rejects(new Anchors("own-tool", shop.top).verify(), /not found/);
});

test("the manifest keeps the command from untrusted workspaces", () => {
  const manifest = JSON.parse(readFileSync("package.json", "utf8"));
  assert.equal(manifest.capabilities.untrustedWorkspaces.supported, false);
  assert.equal(manifest.contributes.configuration.properties["anchors.executable"].scope, "machine");
});

test("a workspace may be a linked subfolder, but no link or name leads out of it", () => {
  const linked = path.join(shop.scratch, "linked");
  symlinkSync(path.join(shop.top, "src"), linked);
  const file = path.join(linked, "redis-client.ts");
  const repository = Repository.around(file, linked);
  assert.deepEqual([repository?.top, repository?.nameOf(file), repository?.pathOf(CLIENT)], [shop.top, CLIENT, file]);
  assert.deepEqual([repository?.pathOf("../linked"), repository?.pathOf("ioredis")], [undefined, undefined]);

  const other = path.join(shop.scratch, "other");
  mkdirSync(other);
  symlinkSync(shop.top, path.join(other, "out"));
  assert.equal(Repository.around(path.join(other, "out", CLIENT), other), undefined);
});

test("any mix of markup stays one code span, and no link in a notification", () => {
  const pieces = ["`", "``", "\n\n", "\r", " ", "\\", "*", "|", "<i>", "![", "a", "](", ")", "\u202e", "https://a.test"];
  let seed = 1;
  const pick = () => pieces[(seed = (seed * 48271) % 2147483647) % pieces.length];
  for (let round = 0; round < 2000; round++) {
    const text = Array.from({ length: round % 9 }, pick).join("");
    const tokens = markdown.parse(`x ${code(text)} y`, {})[1]?.children ?? [];
    assert.deepEqual(tokens.map((token) => token.type), ["text", "code_inline", "text"], text);
    assert.equal(tokens[1]?.content.trim(), visible(text).trim());
    assert.doesNotMatch(notice(text), /\]\(|[\n\u202e]/);
  }
});
