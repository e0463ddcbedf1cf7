// Searches the SECTIONS that book/markup.py indexes, and lists each match with an excerpt.
const MAX_RESULTS = 40;
const FORMULA = /(\\\(.*?\\\))/;

// Lower case, without diacritics or punctuation, and with a space before every word.
function normalizeText(text) {
  const letters = text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return ` ${letters.replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `;
}

// A word matches as a prefix. A number must match whole, so that "2" does not find "20".
function containsTerm(text, term) {
  return text.includes(/\d$/.test(term) ? ` ${term} ` : ` ${term}`);
}

// "Theorem 2 bias" has the terms "theorem 2" and "bias".
function parseTerms(query) {
  return normalizeText(query).match(/\S+( \d+(?= ))*/g) ?? [];
}

function countTerms(text, terms) {
  const normalized = normalizeText(text);
  return terms.filter((term) => containsTerm(normalized, term)).length;
}

// Returns 0 unless the section has every term. A heading outranks prose, and prose outranks code.
function scoreSection(section, terms) {
  const text = [section.heading, ...section.paragraphs, ...section.codeLines].join(" ");
  if (countTerms(text, terms) < terms.length) return 0;
  const paragraphCount = section.paragraphs.filter((p) => countTerms(p, terms) > 0).length;
  const lessonBonus = section.url.startsWith("notebooks/") ? 3 : 0;
  return 1 + 10 * countTerms(section.heading, terms) + Math.min(paragraphCount, 3) + lessonBonus;
}

// Returns the sentence with the most terms, and the next one. A line of code is a sentence.
function selectExcerpt(section, terms) {
  const sentences = section.paragraphs.flatMap((p) => p.split(/(?<=[.?]) (?=[A-Z])/));
  sentences.push(...section.codeLines);
  const counts = sentences.map((sentence) => countTerms(sentence, terms));
  const index = counts.indexOf(Math.max(...counts));
  return sentences.slice(index, index + 2).join(" ");
}

function createElement(tagName, properties) {
  return Object.assign(document.createElement(tagName), properties);
}

function createExcerpt(text, terms) {
  const excerpt = createElement("p", { className: "excerpt" });
  const words = terms.flatMap((term) => term.split(" "));
  for (const part of text.split(FORMULA)) {
    for (const token of FORMULA.test(part) ? [part] : part.split(/( )/)) {
      const isMatch = !FORMULA.test(token) && countTerms(token, words) > 0;
      excerpt.append(isMatch ? createElement("mark", { textContent: token }) : token);
    }
  }
  excerpt.normalize();
  return excerpt;
}

function showResults(query) {
  const terms = parseTerms(query);
  if (terms.length === 0) return;
  const matches = SECTIONS.map((section) => ({ section, score: scoreSection(section, terms) }))
    .filter((match) => match.score > 0)
    .sort((first, second) => second.score - first.score);
  const limitNote = matches.length > MAX_RESULTS ? ` The first ${MAX_RESULTS} are shown.` : "";
  const status = document.getElementById("search-status");
  status.textContent = `Matching sections: ${matches.length}.${limitNote}`;
  for (const { section } of matches.slice(0, MAX_RESULTS)) {
    const item = createElement("li");
    item.append(createElement("a", { href: section.url, textContent: section.heading }));
    if (section.page !== section.heading) {
      item.append(createElement("small", { textContent: ` in ${section.page}` }));
    }
    item.append(createExcerpt(selectExcerpt(section, terms), terms));
    document.getElementById("section-results").append(item);
  }
}

const searchQuery = new URLSearchParams(location.search).get("q") ?? "";
document.querySelector(".bd-search-container input").value = searchQuery;
showResults(searchQuery);
