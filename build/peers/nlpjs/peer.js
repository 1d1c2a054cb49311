// NLP.js with its default English pipeline, trained on the router's sentences.
//
//   node peer.js classify < sentences.jsonl   prints a JSON array of intents
//   node peer.js time FILE [SECONDS]          prints the time of one `process` as JSON
//
// A sentence is a line of text or a line of the form {"text": ...}.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);
const here = dirname(fileURLToPath(import.meta.url));
const trainingDir = join(here, "../../train/data/train");
const cacheDir = join(here, "node_modules/.cache");

/**
 * @typedef {object} Nlp
 * @property {(locale: string, text: string) => Promise<{intent: string}>} process
 */

/**
 * @param {string | number} file a path or a file descriptor
 * @returns {string[]}
 */
function readSentences(file) {
  return readFileSync(file, "utf8")
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line !== "" && !line.startsWith("#"))
    .map((line) => (line.startsWith('{"') ? JSON.parse(line).text : line));
}

/** @returns {{intent: string, text: string}[]} */
function readTraining() {
  return readdirSync(trainingDir).flatMap((intent) =>
    readdirSync(join(trainingDir, intent)).flatMap((voice) =>
      readSentences(join(trainingDir, intent, voice)).map((text) => ({ intent, text })),
    ),
  );
}

/**
 * Training is slow, so its result is kept until the sentences change.
 * @returns {Promise<Nlp>}
 */
async function trained() {
  const container = await require("@nlpjs/core").containerBootstrap();
  container.use(require("@nlpjs/nlp").Nlp);
  container.use(require("@nlpjs/lang-en").LangEn);
  const nlp = container.get("nlp");
  Object.assign(nlp.settings, { autoSave: false, autoLoad: false });
  nlp.nluManager.settings.log = false;
  nlp.addLanguage("en");

  const training = readTraining();
  const cache = join(cacheDir, createHash("sha256").update(JSON.stringify(training)).digest("hex"));
  if (!existsSync(cache)) {
    for (const { intent, text } of training) {
      nlp.addDocument("en", text, intent);
    }
    await nlp.train();
    mkdirSync(cacheDir, { recursive: true });
    writeFileSync(cache, nlp.export(true));
  } else {
    nlp.import(readFileSync(cache, "utf8"));
  }
  return nlp;
}

/**
 * @param {Nlp} nlp
 * @param {string[]} sentences
 * @returns {Promise<string[]>}
 */
async function classify(nlp, sentences) {
  const intents = [];
  for (const text of sentences) {
    const { intent } = await nlp.process("en", text);
    intents.push(intent === "None" ? "unknown" : intent);
  }
  return intents;
}

/**
 * Times whole passes over the sentences, after one that warms the compiler.
 * NLP.js caches the tokens of each text, so every call gets a text it has not seen.
 * @param {Nlp} nlp
 * @param {string[]} sentences
 * @param {number} seconds
 */
async function time(nlp, sentences, seconds) {
  /** @param {number} pass */
  const unseen = (pass) => sentences.map((text) => text + pass.toString(2).replaceAll("0", " ").replaceAll("1", "\t"));
  await classify(nlp, sentences);
  let passes = 0;
  let milliseconds = 0;
  while (milliseconds < seconds * 1000) {
    const texts = unseen(++passes);
    const start = performance.now();
    await classify(nlp, texts);
    milliseconds += performance.now() - start;
  }
  const calls = passes * sentences.length;
  return { peer: "NLP.js process", sentences: sentences.length, calls, microseconds: (milliseconds * 1000) / calls };
}

const [mode, file, seconds = "2"] = process.argv.slice(2);
if (mode === "classify") {
  console.log(JSON.stringify(await classify(await trained(), readSentences(0))));
} else if (mode === "time" && file && readSentences(file).length > 0) {
  console.log(JSON.stringify(await time(await trained(), readSentences(file), Number(seconds))));
} else {
  console.error("usage: node peer.js classify < FILE, or node peer.js time FILE [SECONDS], with a sentence a line");
  process.exitCode = 2;
}
