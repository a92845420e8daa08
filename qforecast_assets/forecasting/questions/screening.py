"""Which sentences can be quoted as a question, with nothing around them."""

import polars as pl

from qforecast_assets.common.text.cleaning import with_ascii_boundaries
from qforecast_assets.common.text.terms import STOP_WORDS
from qforecast_assets.study.field import Field, any_of

WE_FIND = r"we (also |further )?(find|found|show|argue|conclude|demonstrate|suggest|confirm|note) that,? "
# Openings that tie a sentence to its neighbours, and can simply be cut.
CONNECTIVE = (
    r"(?i)^((context|aims?|methods?|results?|conclusions?)[.:] |[(\[]?abridged[)\].:]\W*)?"
    r"((however|moreover|furthermore|nevertheless|nonetheless|yet|but|thus|therefore|hence|finally|also|indeed"
    r"|unfortunately|interestingly|surprisingly|additionally|consequently|here),? "
    r"|(in (addition|particular|contrast|fact)|as a result|on the other hand|for (example|instance)|still|first"
    r"|second|then|further), "
    rf"|{WE_FIND})*"
)
# A marker that is denied, already dealt with or merely conceded reports no live problem.
DEFUSED = (
    r"\b(no|not|without|never|nor|neither)\b( [\w-]+){0,3} (in tension|tension|inconsistent|in conflict"
    r"|at odds|contradict|discrepan|disagree|anomalous|unexpected|puzzl|differ)"
    r"|\b((resolv|remov|eliminat|alleviat|reconcil|solv|reduc)(es?|ed|ing)|solution (to|of)"
    r"|(can|may|to) explain|explanation (for|of))\b"
    r".{0,60}(discrepan|tension|puzzle|disagreem)"
    r"|(discrepan|tension|disagreem|puzzle)\w*.{0,120}\b(disappear|vanish|(is|are|be|been) (\w+ly )?"
    r"((re)?solved|reconciled|consistent with))"
    r"|unexpected(ly)? (discovery|results?)|anomalous \w+ analysis"
)
SUBORDINATE_CLAUSE = (
    r"^(although|though|while|whereas|because|since|despite|in spite of|given|as|if)\b[^,]*,|, aspects of which[^,]*"
)
POINTS_ELSEWHERE = (
    r"^(it|its|their|that|such|both|all|some of|one of|another|other|neither|if (so|such|true|confirmed)"
    r"|in (all|both|each|either)|as for|(\w+ ){1,3}(their|its))\b"
    r"|\b(this|these|those|such (a|an)|our|here|the (former|latter|above)|they|them)\b"
    r"|^the (\w+ )?(results?|data|models?|sources?|samples?|systems?|objects?|values?|analysis|fits?|effects?"
    r"|methods?|discrepanc\w+|disagreement|reasons?|paper|authors?|observations?|measurements?|peaks?|deficit)\b"
    r"|^the \w+ (is|are|was|were|has|have|explains|shows?|can|cannot|may)\b"
    r"|\bthe (central |third |second )?(source|sample|system|object|model|data|event|target|peak|discrepancy is)\b"
    r"|\bthe (two|three|other|present|same) "
)
# A sentence that only says what someone does, or will do, makes no claim.
ANNOUNCES = (
    r"\bwe\b|^i |future surveys will|summar(y|ies)\b|\(1\)|\\cite|progress has been made|section \d"
    r"|be expected to differ|\b(is|are|was|were) (\w+ly |also )?(discussed|reviewed|presented|summari[sz]ed"
    r"|outlined|investigated|studied|performed|examined|(re)?considered|proven|given)\b"
)


def without_connective(sentence: pl.Expr) -> pl.Expr:
    rest = sentence.str.replace(CONNECTIVE, "")
    capitalised = rest.str.head(1).str.to_uppercase() + rest.str.slice(1)
    return pl.when(rest.str.contains(r"^[a-z]+[ ,-]")).then(capitalised).otherwise(rest)


def is_defused() -> pl.Expr:
    return pl.col("sentence").str.to_lowercase().str.contains(with_ascii_boundaries(DEFUSED))


def main_clause() -> pl.Expr:
    return (
        without_connective(pl.col("sentence"))
        .str.to_lowercase()
        .str.replace_all(with_ascii_boundaries(SUBORDINATE_CLAUSE), "")
    )


def names_year_after(year: int) -> pl.Expr:
    """A sign that the sentence was added in a revision: "Planck 2013" in a paper of 2012."""
    later = "|".join(str(year + ahead) for ahead in range(1, 11))
    return pl.col("sentence").str.contains(with_ascii_boundaries(rf"(^|[ (])({later})\b"))


def word_starts(text: pl.Expr) -> pl.Expr:
    words = text.str.to_lowercase().str.extract_all(r"\w{3,}")
    return words.list.eval(pl.element().filter(~pl.element().is_in(STOP_WORDS)).str.head(5))


def stands_alone(field: Field) -> pl.Expr:
    """A whole claim that points at nothing outside itself, and says what it is about."""
    text = without_connective(pl.col("sentence"))
    lowered = text.str.to_lowercase().str.replace_all(WE_FIND, "")
    whole = (
        text.str.contains(r"^[A-Z].*\.$")
        & (text.str.count_matches("(", literal=True) == text.str.count_matches(")", literal=True))
        & (text.str.count_matches("$", literal=True) % 2 == 0)
    )
    subjects = [phrase for subfield in field.subfields.values() for phrase in subfield.all_phrases] + field.objects
    shared_with_title = word_starts(text).list.set_intersection(word_starts(pl.col("title"))).list.len()
    on_topic = shared_with_title + 2 * lowered.str.contains(any_of(subjects)) >= 3
    return whole & on_topic & ~lowered.str.contains(with_ascii_boundaries(f"{POINTS_ELSEWHERE}|{ANNOUNCES}"))
