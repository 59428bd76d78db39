// A short sound and a vibration, for a player who is looking away.

import { $ } from "../dom.js";
import { saved } from "../storage.js";

const SECONDS = 0.18;
let audio = null; // Browsers allow neither sound nor vibration until the page has been touched.

export function alertPlayer() {
  if (saved.isSilent || !audio) return;
  // eslint-disable-next-line support/script -- It is skipped where it is missing.
  navigator.vibrate?.(120);
  if (audio.state !== "running") return; // Or it would sound late, at the next touch.
  const [tone, volume, now] = [audio.createOscillator(), audio.createGain(), audio.currentTime];
  tone.frequency.value = 660;
  volume.gain.setValueAtTime(0.2, now);
  volume.gain.exponentialRampToValueAtTime(0.001, now + SECONDS);
  tone.connect(volume).connect(audio.destination);
  tone.start(now);
  tone.stop(now + SECONDS);
}

for (const type of ["click", "keydown"]) {
  addEventListener(type, ({ key }) => {
    if (saved.isSilent || key === "Escape") return; // Escape does not count as a touch.
    audio ??= new AudioContext();
    audio.resume();
  }, true);
}

const drawSwitch = () => ($("sound").checked = !saved.isSilent);
$("sound").onchange = () => {
  saved.isSilent = !$("sound").checked;
  audio ??= new AudioContext();
};
addEventListener("storage", drawSwitch);
drawSwitch();
