// The service worker: keeps one whole release, so that the page works offline after a visit.
//
// The page itself comes from the network when there is one. It names its release's folder, whose
// files never change, so they come from the cache. A new release takes over, and drops the old
// cache, only when no page of the old one is open.

declare const self: ServiceWorkerGlobalScope;
declare const RELEASE: string;
declare const FILES: string[];

// Several copies of the site can share an origin, and so its caches.
const prefix = `wavefit ${self.registration.scope} `;
const cacheName = prefix + RELEASE;

async function keepRelease(): Promise<void> {
  const cache = await caches.open(cacheName);
  // The page has just fetched the release's files, so the browser's own cache spares a second download.
  const request = (file: string): Request =>
    new Request(file, { cache: file.startsWith(RELEASE) ? "force-cache" : "no-cache" });
  await cache.addAll(FILES.map(request));
}

async function dropOtherReleases(): Promise<void> {
  const others = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== cacheName);
  await Promise.all(others.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function respond(request: Request): Promise<Response> {
  if (request.mode !== "navigate") return (await caches.match(request)) ?? fetch(request);
  try {
    return await fetch(request, { cache: "no-cache" });
  } catch {
    const page = request.url.replace("/index.html", "/");
    return (await caches.match(page, { cacheName, ignoreSearch: true })) ?? Response.error();
  }
}

self.addEventListener("install", (event) => event.waitUntil(keepRelease()));
self.addEventListener("activate", (event) => event.waitUntil(dropOtherReleases()));
self.addEventListener("fetch", (event) => {
  const { method, url } = event.request;
  if (method === "GET" && url.startsWith(self.registration.scope)) event.respondWith(respond(event.request));
});

export {};
