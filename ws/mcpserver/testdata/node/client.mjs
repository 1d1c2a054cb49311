// An agent on the official TypeScript SDK. It takes a server's entry as an MCP
// client's configuration has it, and a list of calls; it prints one line of
// JSON with the tools, and then one with each result.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

/** @type {{command: string, args: string[], env: Record<string, string>} | {url: string, headers: Record<string, string>}} */
const entry = JSON.parse(process.argv[2]);
/** @type {{name: string, arguments: Record<string, unknown>}[]} */
const calls = JSON.parse(process.argv[3]);

const client = new Client({ name: "test", version: "1" });
await client.connect(
  "url" in entry
    ? new StreamableHTTPClientTransport(new URL(entry.url), { requestInit: { headers: entry.headers } })
    : new StdioClientTransport(entry),
);
console.log(JSON.stringify(await client.listTools()));
for (const call of calls) {
  console.log(JSON.stringify(await client.callTool(call)));
}
await client.close();
