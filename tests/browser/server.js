// Serves dist/ under a sub-path, with real 404s, as a static host would.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";

const SITE = new URL("../../dist/", import.meta.url);
const PREFIX = "/some/folder/";
const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};

/** Starts on a free port of this machine, and gives the site's address, the files sent so far, and a way to stop. */
export async function serve() {
  const sent = [];
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const name = pathname.slice(PREFIX.length) || "index.html";
    const file = new URL(`./${name}`, SITE);
    const body = pathname.startsWith(PREFIX) ? await readFile(file).catch(() => null) : null;
    if (body) sent.push({ name, body });
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "text/plain" }).end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const stop = () => {
    server.closeAllConnections();
    server.close();
  };
  return { url: `http://127.0.0.1:${server.address().port}${PREFIX}`, sent, stop };
}
