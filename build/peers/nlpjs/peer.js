// NLP.js with its English pipeline, trained on the router's sentences.
//
//   node peer.js classify < sentences.jsonl   prints a JSON array of intents
//   node peer.js time FILE [SECONDS]          prints the time of one `process` as JSON
//
// A sentence is a line of text or a line of the form {"text": ...}.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);
const here = dirname(fileURLToPath(import.meta.url));
const trainingDir = join(here, "../../train/data/train");

// On this much data these settings make about half the errors of the defaults.
const tuning = { learningRate: 0.05, iterations: 60 };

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

/** @param {string} text */
const digest = (text) => createHash("sha256").update(text).digest("hex");

/**
 * Mixes the intents: NLP.js learns in the order given, and badly from sorted data.
 * @returns {{intent: string, text: string, order: string}[]}
 */
function readTraining() {
  return readdirSync(trainingDir)
    .flatMap((intent) =>
      readdirSync(join(trainingDir, intent)).flatMap((voice) =>
        readSentences(join(trainingDir, intent, voice)).map((line) => ({ intent, text: line.split("\t")[0], order: digest(line) })),
      ),
    )
    .sort((a, b) => a.order.localeCompare(b.order));
}

/** @returns {Promise<Nlp>} */
async function trained() {
  const container = await require("@nlpjs/core").containerBootstrap();
  container.use(require("@nlpjs/nlp").Nlp);
  container.use(require("@nlpjs/lang-en").LangEn);
  container.registerConfiguration("nlu-en", { ...container.getConfiguration("nlu-en"), ...tuning, log: false }, true);
  const nlp = container.get("nlp");
  Object.assign(nlp.settings, { autoSave: false, autoLoad: false });
  nlp.nluManager.settings.log = false;
  nlp.addLanguage("en");

  for (const { intent, text } of readTraining()) {
    nlp.addDocument("en", text, intent);
  }
  await nlp.train();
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
