// What the core can answer alone. It has the built-in vocabulary only: an installation's
// phrases come with the catalog, which needs a token, and this worker holds none.

import coreModule from "../../host/sandbox/core.wasm";
import { AncientError, MAX_TEXT_BYTES, loadCore } from "../js/ancient.js";
import { json, problem } from "./problem.mjs";

/** @import { Core } from "../js/ancient.js" */

// JSON may spell one byte of text with six.
const MAX_BODY_BYTES = 6 * MAX_TEXT_BYTES + 1024;

/** @type {Core | undefined} */
let core;

/** @param {Request} request */
export function answerRoute(request) {
  return answer(request, (core, { text, explain }) => json(explain ? core.explain(text) : core.route(text)));
}

/** @param {Request} request */
export function answerHelp(request) {
  return answer(request, (core, { text }) => {
    const reply = core.help(text);
    return reply ? json(reply) : problem(422, "needs_host", "Only the host can answer this message.");
  });
}

/**
 * @param {Request} request
 * @param {(core: Core, question: { text: string, explain?: boolean }) => Response} respond
 */
async function answer(request, respond) {
  try {
    const question = await readQuestion(request);
    core ??= await loadCore(coreModule);
    return respond(core, question);
  } catch (error) {
    if (!(error instanceof AncientError) || error.code === "internal") throw error;
    return problem(error.code === "over_limit" ? 413 : 400, error.code, error.message);
  }
}

/** @param {Request} request */
async function readQuestion(request) {
  const usage = 'Send GET ?text=… or POST {"text": "…"}.';
  if (request.method === "GET") {
    const query = new URL(request.url).searchParams;
    const text = query.get("text");
    if (text === null) throw new AncientError("malformed", usage);
    return { text, explain: query.has("explain") };
  }
  const body = await readBody(request);
  const question = await body.json().catch(() => undefined);
  if (typeof question?.text !== "string") throw new AncientError("malformed", usage);
  return { text: question.text, explain: question.explain === true };
}

/** @param {Request} request */
async function readBody(request) {
  const chunks = [];
  let size = 0;
  for await (const chunk of request.body ?? []) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw new AncientError("over_limit", "A message is limited to 64 KiB.");
    chunks.push(chunk);
  }
  return new Response(new Blob(chunks));
}
