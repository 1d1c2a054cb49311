// What the Workers runtime adds to the web platform, as far as this worker uses it.

declare module "*.wasm" {
  const compiled: WebAssembly.Module;
  export default compiled;
}

declare class WebSocketPair {
  0: WebSocket;
  1: WebSocket & { accept(): void };
}

interface Response {
  readonly webSocket?: WebSocket | null;
}

interface ResponseInit {
  webSocket?: WebSocket;
}
