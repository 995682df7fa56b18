"""A ground as one sentence."""

import tomllib
from importlib import resources

from rgnn.ranking.grounds import Candidate, Ground, Grounds
from rgnn.ranking.history import Relation
from rgnn_service.opinions.phrasing import number, with_article

_TEMPLATES = tomllib.loads(
    resources.files(__package__).joinpath("sentences.toml").read_text(encoding="utf-8")
)
_SOURCES = {Relation.PURCHASE: "bought", Relation.REVIEW: "liked"}


def sentence(
    ground: Ground, pick: Candidate, grounds: Grounds, title: str | None, lang: str
) -> str:
    """`title` is that of the item which the ground cites, where the catalogue has one."""
    templates, (kind, found, source) = _TEMPLATES[lang], ground
    shopper, fields = grounds.shopper, dict[str, str]()
    support = "divided" if found and found.complaints else "unanimous"
    if found:
        aspect = shopper.model.opinion_reader.aspects[found.aspect]
        fields["aspect"] = with_article(aspect) if aspect.lang == lang else f"“{aspect.name}”"
        fields["praise"] = number(found.praise, lang)
        fields["judged"] = number(found.praise + found.complaints, lang)
        fields["voters"] = templates["voters"][support].format_map(fields)
    elif source is None:
        # A profile's mean has single precision, and must round as the item's page does.
        fields["rating"] = number(round(pick.mean_rating, 5), lang)
        fields["top"] = number(shopper.model.scale.high, lang)
        fields["reviews"] = number(pick.profile.reviews, lang)
    if source is not None:
        cited = _SOURCES.get(shopper.history.relations[source], "viewed")
        cited = "titled" if title else cited if grounds.purpose == "recommend" else "given"
        fields["source"] = templates["source"][cited].format(title=title)

    manifest = shopper.model.bundle.manifest
    if found and kind == "aspect":
        template = templates["often" if shopper.writes_often_of(found.aspect) else "before"]
    elif found and kind == "alike":
        template = templates["shared"]
    elif kind == "alike":
        from_reviews = pick.profile.reviews and not manifest.catalogue
        template = templates[kind]["reviewed" if from_reviews else "described"]
    elif kind == "linked":
        template = templates[kind]["chosen" if manifest.events else "liked"]
    elif kind == "praised":
        template = templates[kind][support]
    elif kind == "rating":
        template = templates[kind]["one" if pick.profile.reviews == 1 else "several"]
    else:
        template = templates[kind]
    return str(template.format_map(fields))
