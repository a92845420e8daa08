"""What PubMed and Europe PMC say of the records that are linked to a paper, which they give as citations."""

import re
from collections.abc import Iterable

from qforecast_assets.literature.papers.exports.export import Fields
from qforecast_assets.literature.papers.identifiers import DOI

# "Pond Lett. 2020 Mar 4;12(3):1. doi: ..."
CITED_DATE = r"(?:^|\. )((?:19|20)\d\d(?: (?:[A-Z][a-z]{2}|\d\d)(?:-[A-Z][a-z]{2})?(?: \d\d?)?)?)(?:[;:.]| [A-Z]|$)"
PREPRINT_SERVER = r"(?i)(bio|med|chem|a)rxiv|res sq|research square|ssrn"


def from_links(links: Iterable[tuple[str, str]], is_preprint: bool) -> Fields:
    """Each link is a relation, such as `RetractionIn` or `Retraction in`, and a citation."""
    retractions, other_forms = [], []
    for relation, citation in links:
        match relation.lower().replace(" ", ""):
            case "retractionin" | "retractedandrepublishedin":
                retractions.append(citation)
            case "preprintin" | "preprintof":
                other_forms.append(citation)
            # Between two articles, an update is a new paper.
            case "updatein" if is_preprint:
                other_forms.append(citation)
            case "updateof" if re.match(PREPRINT_SERVER, citation):
                other_forms.append(citation)
    return {
        "withdrawn": bool(retractions),
        "withdrawn_on": next((found[1] for text in retractions if (found := re.search(CITED_DATE, text))), None),
        "other_dois": re.findall(DOI, " ".join(other_forms)),
    }
