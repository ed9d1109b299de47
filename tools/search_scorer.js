// Sphinx leads to a section only if the query is half of its heading, and otherwise orders pages
// by name. This leads to any heading that holds the query's words, in the order of the contents.
var Scorer = {
  // Sphinx's own weights, which a scorer has to restate.
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,

  // A result is [page, title, anchor, description, score, file]; only code has a description.
  score(result) {
    const [page, , anchor, description, score] = result;
    if (description) return score;
    const index = Search._index;
    const number = index.docnames.indexOf(page);
    const words = (text) => splitQuery(text.toLowerCase().replaceAll("δ", "delta"));
    const stems = (text) => words(text).map((word) => new Stemmer().stemWord(word));
    const queryText = new URLSearchParams(location.search).get("q") ?? "";
    const query = stems(queryText);
    const holdsQuery = (heading) => query.every((stem) => stems(heading).includes(stem));

    const contents = [...document.querySelectorAll(".bd-docs-nav a.reference")];
    const position = contents.findIndex((link) => link.pathname.endsWith(`${page}.html`));
    const lateness = position / (contents.length + 1);

    const title = index.titles[number];
    if (holdsQuery(title)) return 25 - lateness;
    if (page === "book/core") {
      // Source code mentions every term. Rank it last, unless the query is a definition's name.
      const name = result[1].split(" > ").at(-1).toLowerCase();
      const isNamed = [name, name.split(".").at(-1)].includes(queryText.trim().toLowerCase());
      return anchor && isNamed ? 19 : 0;
    }
    if (!anchor) {
      const [heading, places] =
        Object.entries(index.alltitles)
          .filter(([text, places]) => places.some(([n]) => n === number) && holdsQuery(text))
          .sort(([a], [b]) => a.length - b.length)[0] ?? [];
      if (!heading) return Math.min(score, 10) - lateness;
      result[1] = `${title} > ${heading}`;
      result[2] = `#${places.find(([n]) => n === number)[1]}`;
    }
    return 20 - lateness;
  },
};
