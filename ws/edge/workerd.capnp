# The worker under workerd, as start.mjs runs it. Modules are named by their
# place in the repository, so the same imports work here and under wrangler.
using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [
    (name = "edge", worker = .edge),
    (name = "assets", disk = (writable = false)),
    # The host is usually on a private address, which workerd refuses by default.
    (name = "internet", network = (allow = ["public", "private"], tlsOptions = (trustBrowserCas = true))),
  ],
  sockets = [(name = "http", http = (), service = "edge")],
);

const edge :Workerd.Worker = (
  compatibilityDate = "2025-06-01",
  modules = [
    (name = "ws/edge/worker.mjs", esModule = embed "worker.mjs"),
    (name = "ws/edge/files.mjs", esModule = embed "files.mjs"),
    (name = "ws/edge/problem.mjs", esModule = embed "problem.mjs"),
    (name = "ws/edge/relay.mjs", esModule = embed "relay.mjs"),
    (name = "ws/edge/stateless.mjs", esModule = embed "stateless.mjs"),
    (name = "ws/js/ancient.js", esModule = embed "../js/ancient.js"),
    (name = "ws/web/serving.json", json = embed "../web/serving.json"),
    (name = "host/sandbox/core.wasm", wasm = embed "../../host/sandbox/core.wasm"),
  ],
  bindings = [
    (name = "ASSETS", service = "assets"),
    (name = "ANCIENT_URL", fromEnvironment = "ANCIENT_URL"),
    (name = "ANCIENT_EDGE_HOSTS", fromEnvironment = "ANCIENT_EDGE_HOSTS"),
    (name = "ANCIENT_EDGE_ORIGINS", fromEnvironment = "ANCIENT_EDGE_ORIGINS"),
  ],
);
