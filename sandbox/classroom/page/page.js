// Starts textual.js's terminal on whatever address the page came from.
const startTerminal = window.onload;

window.onload = async (event) => {
  const terminal = document.getElementById("terminal");
  const size = Number(new URLSearchParams(location.search).get("fontsize"));
  terminal.dataset.fontSize = size >= 8 && size <= 48 ? size : 15;
  terminal.dataset.sessionWebsocketUrl = new URL("ws", location.href).href.replace(/^http/, "ws");
  // Cells are measured once, so the font has to be there first.
  await document.fonts.load('16px "Roboto Mono"').catch(() => {});
  startTerminal(event);
  terminal.querySelector("textarea").focus();
};

// textual.js opens a window for a download, which a pop-up blocker would stop.
const openWindow = window.open.bind(window);

window.open = (url, ...rest) => {
  const [, key] = String(url).split(`${location.origin}/download/`);
  if (!key) return openWindow(url, ...rest);
  Object.assign(document.createElement("a"), { href: `download/${key}`, download: "" }).click();
  return null;
};
