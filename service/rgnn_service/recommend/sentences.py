"""A ground as one sentence."""

import tomllib
from importlib import resources

from rgnn.ranking.grounds import Candidate, Ground
from rgnn.ranking.shopper import Shopper
from rgnn_service.opinions.phrasing import number, with_article

_TEMPLATES = tomllib.loads(
    resources.files(__package__).joinpath("sentences.toml").read_text(encoding="utf-8")
)


def sentence(ground: Ground, pick: Candidate, shopper: Shopper, lang: str, similar: bool) -> str:
    """With `similar`, the shopper's one item is the one that the picks are like."""
    templates, (kind, found, source) = _TEMPLATES[lang], ground
    fields: dict[str, str] = {}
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
        cited = "given" if similar else "viewed" if source < shopper.viewed else "liked"
        template = templates["shared" if found else kind][cited]
    elif found and kind == "aspect":
        template = templates["often" if shopper.writes_often_of(found.aspect) else "before"]
    elif kind == "praised":
        template = templates[kind][support]
    elif kind == "rating":
        template = templates[kind]["one" if pick.profile.reviews == 1 else "several"]
    else:
        template = templates[kind]
    return str(template.format_map(fields))
