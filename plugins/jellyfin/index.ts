// An Ancient plugin in AssemblyScript, on Extism's own kit: it starts a scan of
// a Jellyfin library, and counts what the library holds.
import { Config, Host, LogLevel, Memory, Var } from "@extism/as-pdk";
import { error_set, http_request, length } from "@extism/as-pdk/lib/env";

// The kit does not declare this part of the ABI.
@external("extism:host/env", "http_status_code")
declare function http_status_code(): i32;

const manifest = `{
  "ancient": 1,
  "description": "Jellyfin's library",
  "capabilities": [{
    "name": "jellyfin_scan",
    "description": "Start a scan of every Jellyfin library",
    "phrases": ["scan the jellyfin library"]
  }],
  "reads": [{
    "name": "library",
    "description": "How many films and episodes Jellyfin has",
    "terms": ["jellyfin library", "films", "movies"]
  }],
  "services": [{
    "name": "jellyfin",
    "why": "Your Jellyfin server; the secret is an API key from its dashboard",
    "url": "http://127.0.0.1:8096",
    "read": ["GET /Items/Counts"],
    "write": ["POST /Library/Refresh"],
    "headers": {"Authorization": "MediaBrowser Token=\\"{secret.jellyfin}\\""}
  }],
  "store": true
}`;

export function describe(): i32 {
  return reply(manifest);
}

export function execute(): i32 {
  if (request("POST", "/Library/Refresh") === null) {
    return 1;
  }
  Var.set("last scan", bytes(member(Host.inputString(), "action")));
  Host.log(LogLevel.Info, "Asked Jellyfin for a scan");
  return reply("Jellyfin has queued a scan of its libraries.");
}

export function read(): i32 {
  const counts = request("GET", "/Items/Counts");
  if (counts === null) {
    return 1;
  }
  const films = I32.parseInt(member(counts, "MovieCount"));
  const episodes = I32.parseInt(member(counts, "EpisodeCount"));
  const last = Var.getString("last scan");
  const rows = last ? `{"label": "Last scan from Ancient", "value": "${last}"}` : "";
  return reply(`{"summary": "Jellyfin has ${films} films and ${episodes} episodes.", "rows": [${rows}]}`);
}

// request returns the body, or sets the call's error and returns null.
function request(method: string, path: string): string | null {
  const head = Memory.allocateString(`{"method": "${method}", "url": "${Config.get("jellyfin")!}${path}"}`);
  const body = http_request(head.offset, 0);
  const status = http_status_code();
  if (status / 100 != 2) {
    error_set(Memory.allocateString(`${method} ${path} gave HTTP ${status}`).offset);
    return null;
  }
  return new Memory(body, length(body)).toString();
}

// member returns a number or a plain word from a flat JSON object.
function member(json: string, key: string): string {
  const at = json.indexOf(`"${key}"`);
  if (at < 0) {
    throw new Error(`the answer has no ${key}`);
  }
  const value = json.slice(json.indexOf(":", at) + 1).split(",")[0].split("}")[0];
  return value.replaceAll('"', "").trim();
}

function bytes(text: string): Uint8Array {
  return Uint8Array.wrap(String.UTF8.encode(text));
}

// Host.outputString counts characters where it should count bytes.
function reply(text: string): i32 {
  Host.output(bytes(text));
  return 0;
}

// fail takes the place of abort, so that a thrown error reaches the operator.
function fail(message: string | null, file: string | null, line: u32, column: u32): void {
  error_set(Memory.allocateString(message ? message : "it failed").offset);
}
