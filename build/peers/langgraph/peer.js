// Request, approve, run, as a LangGraph graph that interrupts for its approval.
// Its state is synced to SQLite when it pauses and when it ends.
//
//   node peer.js FOLDER URL CLIENTS SECONDS   prints the cycles a second as JSON
import { randomUUID } from "node:crypto";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { Annotation, Command, END, interrupt, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";

const [folder, url, clients, seconds] = process.argv.slice(2);
const agent = new Agent({ keepAlive: true });

/**
 * @param {string} name
 * @returns {Promise<number | undefined>} the status
 */
function post(name) {
  return new Promise((resolve, reject) => {
    request(`${url}/${name}`, { method: "POST", agent }, (response) => {
      response.resume().on("end", () => resolve(response.statusCode));
    })
      .on("error", reject)
      .end();
  });
}

const checkpointer = SqliteSaver.fromConnString(join(folder, "langgraph.db"));
checkpointer.db.pragma("journal_mode = WAL");
checkpointer.db.pragma("synchronous = FULL");

const State = Annotation.Root({ name: Annotation, status: Annotation });
const graph = new StateGraph(State)
  .addNode("act", async ({ name }) => (interrupt({ name }) === "approve" ? { status: await post(String(name)) } : {}))
  .addEdge(START, "act")
  .addEdge("act", END)
  .compile({ checkpointer });

async function cycle() {
  const options = { configurable: { thread_id: randomUUID() }, durability: /** @type {const} */ ("exit") };
  const paused = await graph.invoke({ name: "desk" }, options);
  const ended = await graph.invoke(new Command({ resume: "approve" }), options);
  if (paused.status !== undefined || ended.status !== 200) {
    throw new Error("the action did not run once, after its approval");
  }
}

/**
 * @param {number} duration in seconds
 * @returns {Promise<number>} cycles a second
 */
async function measure(duration) {
  const start = performance.now();
  let cycles = 0;
  const client = async () => {
    do {
      await cycle();
      cycles++;
    } while (performance.now() - start < duration * 1000);
  };
  await Promise.all(Array.from({ length: Number(clients) }, client));
  return (cycles * 1000) / (performance.now() - start);
}

await measure(Number(seconds)); // warms the compiler
console.log(JSON.stringify({ per_second: await measure(Number(seconds)) }));
agent.destroy();
