// English and Brazilian Portuguese. A hash of the English text is the key to its translation.

import { $ } from "../dom.js";
import { saved } from "../storage.js";
import { portuguese } from "./pt-BR.js";

const isPortuguese = () => document.documentElement.lang === "pt-BR";

const fill = (template, details) => template.replace(/{(\w+)}/g, (_, name) => details[name]);

/** As `page_key` in tools/translations.py. Whole sentences as keys would be sent twice. */
function keyOf(english) {
  let hash = 0;
  for (const letter of english) hash = (hash * 131 + letter.codePointAt(0)) % 999983;
  return hash;
}

const translationOf = (english) => isPortuguese() && portuguese[keyOf(english)];

export function t(english, details = {}) {
  return fill(translationOf(english) || english, details);
}

/** As `t`, in the form that suits `count`. Both languages keep the singular for 1 alone. */
export function tPlural(singular, plural, count, details = {}) {
  const forms = translationOf(singular) || [singular, plural];
  return fill(forms[count === 1 ? 0 : 1], { count, ...details });
}

function* textsOf(parent) {
  const label = parent.getAttributeNode("aria-label");
  if (label) yield label;
  for (const node of parent.childNodes) {
    if (node instanceof Text && node.data.trim()) yield node;
    else if (node.translate) yield* textsOf(node);
  }
}

// Gathered before anything is drawn, so that names and chat are never translated.
const fixedTexts = Array.from(textsOf(document.body), (node) => [node, node.nodeValue.trim()]);

function useLanguage(language) {
  document.documentElement.lang = language;
  for (const [node, english] of fixedTexts) node.nodeValue = t(english);
  const [lang, textContent] = isPortuguese() ? ["en", "English"] : ["pt-BR", "Português"];
  Object.assign($("language"), { lang, textContent });
  dispatchEvent(new Event("languagechange"));
}

const preferred = navigator.languages.find((tag) => /^(en|pt)\b/.test(tag));
useLanguage(saved.language ?? (preferred?.startsWith("pt") ? "pt-BR" : "en"));
$("language").onclick = () => useLanguage((saved.language = $("language").lang));
