"""Links from the page's own sentences to its list of terms."""

import re

from markupsafe import Markup

# By the id of an entry in terms.html, the words that it explains.
TERMS = {
    "substrate": r"substrates?|shadows?|sub-units?|x_c|x_d",
    "spread": r"spread|λ",
    "recovery": r"cont|disc",
    "kept": r"kept|lost",
    "gates": r"gates?|resists?|determined",
    "void": r"void",
    "probes": r"paper's probes",
    "ideal": r"ideal reader|brackets?",
    "falsifier": r"falsifiers?|fired",
    "claim": r"repairs?|in scope|conjectures?",
    "words": r"readable|stable|unstable|lossy|encoded|injective|floor",
    "exploratory": r"exploratory",
}
_ANY_TERM = re.compile("|".join(rf"\b(?P<{term}>{words})\b" for term, words in TERMS.items()), re.IGNORECASE)


def linked(text: str, listed: list[str]) -> Markup:
    """The text, escaped, with a link at the first mention of each term that the page lists."""
    html, done, unlinked = Markup(), 0, set(listed)
    for match in _ANY_TERM.finditer(text):
        if match.lastgroup in unlinked:
            unlinked.remove(match.lastgroup)
            link = Markup('<a class="term" href="#term-{}">{}</a>').format(match.lastgroup, match[0])
            html, done = html + text[done : match.start()] + link, match.end()
    return html + text[done:]
