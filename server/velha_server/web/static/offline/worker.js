// A service worker for the link of a hosted game. While the host's game is closed, the link leads
// to an error from the tunnel's service. This shows a page in its place that waits for the host.
// It keeps nothing, so it can never show an old version of the real page.

/** This runs in the waiting page. */
function reloadWhenOpen() {
  const reloadIfOpen = ({ ok }) => ok && location.reload();
  const options = { method: "HEAD", cache: "no-store" };
  setInterval(() => fetch(location.href, options).then(reloadIfOpen, () => {}), 2000);
}

function waitingPage() {
  const words = new URLSearchParams(location.search); // From install.js.
  const page = `<!doctype html>
    <html lang="${words.get("language")}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta name="color-scheme" content="light dark">
    <title>Velha</title>
    <main style="font: 1.1rem/1.5 system-ui; max-width: 26rem; margin: 20vh auto; padding: 1rem">
      <h1 style="font-size: 1.5rem">${words.get("heading")}</h1>
      <p>${words.get("wait")}
      <p>${words.get("ask")}
    </main>
    <script>(${reloadWhenOpen})()</script>`;
  return new Response(page, { headers: { "Content-Type": "text/html; charset=utf-8" } });
}

addEventListener("fetch", (visit) => {
  if (visit.request.mode !== "navigate") return;
  // The server has a page for every invite, so even a 404 comes from the service.
  const unlessClosed = (response) => (response.status < 404 ? response : waitingPage());
  visit.respondWith(fetch(visit.request).then(unlessClosed, waitingPage));
});
