"""A way of labelling, and the target whose outcome it measures."""

from typing import Any

from pydantic_core import core_schema

from qforecast_assets.study.settings import LOCAL_JUDGES

UPTAKE, ATTENTION = "uptake", "attention"
# These judge uptake, as does a rater's bare name. Any other kind is the name of its target.
JUDGED_KINDS = ("retrieval", "citation", "human")
# What follows the judge's name, for each choice of `candidates`.
CANDIDATES_MARK = {"wording": "", "meaning": "+meaning", "field": "+field"}


class Instrument(str):
    """Stored as KIND/MAKER/HORIZON, such as `retrieval/local-v2/5y`, or as `human/NAME`, or as a rater's name."""

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_after_validator_function(cls, core_schema.str_schema())

    @classmethod
    def outside(cls, target: str) -> Instrument:
        """Stands for whatever an imported forecast was trained on, which is not known here."""
        return cls("outside" if target == UPTAKE else f"{target}/outside")

    @property
    def kind(self) -> str | None:
        kind, slash, _ = self.partition("/")
        return kind if slash else None

    @property
    def maker(self) -> str:
        """The judge, rater or measure, with its version. A judge's name may hold slashes."""
        rest = self.partition("/")[2] or self
        marked = rest.rpartition("/")[0] or rest
        return marked.removesuffix(CANDIDATES_MARK["meaning"]).removesuffix(CANDIDATES_MARK["field"])

    @property
    def target(self) -> str:
        return UPTAKE if self.kind is None or self.kind in JUDGED_KINDS else self.kind

    @property
    def is_judged(self) -> bool:
        """A judge reads papers. Anything else is counted."""
        return self.target == UPTAKE

    @property
    def is_over_field(self) -> bool:
        """Whether it rests on every paper, and not only on those of a question's subfield."""
        return not self.is_judged or f"{CANDIDATES_MARK['field']}/" in self

    @property
    def is_local(self) -> bool:
        return self.kind in ("retrieval", "citation") and self.maker in LOCAL_JUDGES

    @property
    def is_outside(self) -> bool:
        return self == self.outside(self.target)
