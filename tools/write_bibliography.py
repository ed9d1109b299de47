"""Write book/bibliography.md from book/references.bib, in Markdown that JupyterLab can show."""

from pathlib import Path

from pybtex.database import Entry, Person, parse_file

BOOK_DIRECTORY = Path(__file__).parent.parent / "book"

INTRODUCTION = """\
<!-- Written by tools/write_bibliography.py. Edit references.bib, and run that. -->

# Bibliography

Each entry stands under its key in [references.bib](references.bib).
"""

# The section for each value of an entry's keywords field.
SECTIONS = {
    "paper": """\
## The two papers

The book calls them paper A and paper B. `lagtools.published` holds their results as printed.
""",
    "indirect": """\
## Works cited through the papers

We know these works from what the two papers say of them, and have not read the originals.
""",
    "related": """\
## Related work

We have read none of these in full. Each entry says what we read, or what it is cited through.
""",
    "data": """\
## Data

The Fraser River file is downloaded on first use. The other series come with `lagtools` or with the
package named, and keep their own licences.
""",
    "tool": """\
## Other tools

[How it compares](comparison.ipynb) measures `lagtools` beside these Python packages.
""",
}


def format_name(person: Person) -> str:
    parts = [*person.first_names, *person.middle_names, *person.prelast_names, *person.last_names]
    return " ".join(parts)


def format_reference(entry: Entry) -> str:
    get_field = entry.fields.get
    *other_authors, last_author = map(format_name, entry.persons["author"])
    authors = f"{', '.join(other_authors)} and {last_author}" if other_authors else last_author
    venue = get_field("journal") or get_field("booktitle")
    issue = get_field("volume", "") + (f"({get_field('number')})" if get_field("number") else "")
    publication_details = [
        venue and f"*{venue}*",
        get_field("publisher"),
        issue,
        get_field("pages"),
    ]
    link = f"https://doi.org/{get_field('doi')}" if get_field("doi") else get_field("url")
    sentences = [
        authors + (f" ({get_field('year')})" if get_field("year") else ""),
        get_field("title"),
        get_field("howpublished") or ", ".join(filter(None, publication_details)),
        get_field("note"),
    ]
    text = ". ".join(filter(None, sentences)).replace("--", "–").replace("{", "").replace("}", "")
    return f"{text}. <{link}>" if link else f"{text}."


def render_page() -> str:
    entries = parse_file(BOOK_DIRECTORY / "references.bib", encoding="utf-8").entries
    sections = {keyword: [header] for keyword, header in SECTIONS.items()}
    for key, entry in entries.items():
        sections[entry.fields["keywords"]].append(f"### {key}\n\n{format_reference(entry)}\n")
    return "\n".join([INTRODUCTION, *(part for parts in sections.values() for part in parts)])


if __name__ == "__main__":
    (BOOK_DIRECTORY / "bibliography.md").write_text(render_page(), encoding="utf-8")
