// A service worker for the link of a hosted game. While the host's game is closed, the link leads
// to an error from the tunnel's service. This shows a page in its place that waits for the host.
// It keeps nothing, so it can never show an old version of the real page.

const WORDS = {
  "en": [
    "Waiting for the host…",
    "The game is not open just now. Keep this page open, and it goes on when the host is back.",
    "If the link has changed, ask them for the new one.",
  ],
  "pt-BR": [
    "Esperando o anfitrião…",
    "O jogo não está aberto agora. Deixe esta página aberta até o anfitrião voltar.",
    "Se o link mudou, peça o novo.",
  ],
};

/** This runs in the waiting page. */
function reloadWhenOpen() {
  const reloadIfOpen = ({ ok }) => ok && location.reload();
  const options = { method: "HEAD", cache: "no-store" };
  setInterval(() => fetch(location.href, options).then(reloadIfOpen, () => {}), 2000);
}

function waitingPage() {
  const language = navigator.language.startsWith("pt") ? "pt-BR" : "en";
  const [heading, ...advice] = WORDS[language];
  const page = `<!doctype html>
    <html lang="${language}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta name="color-scheme" content="light dark">
    <title>Velha</title>
    <main style="font: 1.1rem/1.5 system-ui; max-width: 26rem; margin: 20vh auto; padding: 1rem">
      <h1 style="font-size: 1.5rem">${heading}</h1>
      <p>${advice.join("<p>")}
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
