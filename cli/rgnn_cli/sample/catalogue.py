"""The sample shop's catalogue: its reviewed appliances, and what is sold beside them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from random import Random
from typing import NamedTuple

from rgnn.item import Item
from rgnn_cli.sample.shop import SampleShop, kind_of

NEW_PRODUCT = "kettle-new"
"""Nobody has bought or reviewed it."""


class _Kind(NamedTuple):
    name: str
    category: str
    price: int
    purpose: str


_APPLIANCES = {
    "kettle": _Kind("Kettle", "Breakfast > Kettles", 45, "boils water for tea"),
    "toaster": _Kind("Toaster", "Breakfast > Toasters", 50, "browns bread and bagels"),
    "blender": _Kind("Blender", "Drinks > Blenders", 90, "makes smoothies and soup"),
    "juicer": _Kind("Juicer", "Drinks > Juicers", 110, "presses fruit and greens"),
    "mixer": _Kind("Mixer", "Baking > Mixers", 180, "kneads dough and whips cream"),
    "grinder": _Kind("Grinder", "Coffee > Grinders", 70, "grinds coffee beans"),
    "coffeemaker": _Kind("Coffee Maker", "Coffee > Coffee makers", 120, "brews filter coffee"),
}
_EXTRAS = {
    "filters": _Kind("Paper Filters", "Coffee > Supplies", 6, "A box of 100 for a coffee maker"),
    "beans": _Kind("Coffee Beans", "Coffee > Supplies", 14, "A medium roast, ready to grind"),
    "descaler": _Kind("Descaler", "Breakfast > Supplies", 8, "Six sachets that lift limescale"),
    "rack": _Kind("Toast Rack", "Breakfast > Accessories", 12, "It keeps six slices crisp"),
    "cup": _Kind("Travel Cup", "Drinks > Accessories", 15, "It takes a smoothie to work"),
    "bottles": _Kind("Juice Bottles", "Drinks > Accessories", 18, "Four, of glass, with lids"),
    "bowl": _Kind("Spare Bowl", "Baking > Accessories", 30, "It holds five litres of dough"),
}

_STRENGTHS = {
    "durability": ("Sturdy", "The thick steel housing is built to last."),
    "noise": ("Quiet", "It runs so softly that it wakes nobody."),
    "cleaning": ("Easy-Clean", "Every removable part goes in the dishwasher."),
    "looks": ("Showpiece", "Its matte finish is meant to be left on display."),
    "size": ("Compact", "The slim base fits a small kitchen."),
    "price": ("Everyday", "It does the essentials, on a budget."),
    "speed": ("Rapid", "It is fast and powerful, even with a full load."),
    "controls": ("One-Dial", "A single clear dial does everything."),
}
_BRANDS = ("Example Works", "Make-Believe", "Placeholder Home", "Pretend Kitchen")
_COLOURS = ("black", "white", "red", "green")
_WITH_VARIANTS = ("kettle-03", "toaster-01", "mixer-02")
_COFFEE_MAKERS = 4


def sample_catalogue(shop: SampleShop, seed: int = 0) -> list[Item]:
    random = Random(seed)
    unreviewed = [*(f"coffeemaker-{n + 1:02}" for n in range(_COFFEE_MAKERS)), NEW_PRODUCT]
    traits = shop.traits | {
        item: {aspect: random.uniform(-1, 1) for aspect in _STRENGTHS} for item in unreviewed
    }
    appliances = (_appliance(random, item, own) for item, own in traits.items())
    extras = (
        Item(
            f"{name}-01",
            title=kind.name,
            description=f"{kind.purpose}.",
            categories=(kind.category,),
            brand=random.choice(_BRANDS),
            price=kind.price - 0.5,
        )
        for name, kind in _EXTRAS.items()
    )
    return [*(variant for item in appliances for variant in _variants(item)), *extras]


def _appliance(random: Random, item: str, traits: Mapping[str, float]) -> Item:
    """It is advertised by the two things that it does best."""
    kind, model = _APPLIANCES[kind_of(item)], item.partition("-")[2]
    best, second = (_STRENGTHS[a] for a in sorted(traits, key=traits.__getitem__)[:-3:-1])
    return Item(
        item,
        title=f"{best[0]} {kind.name} {model if model.isdigit() else f'({model})'}",
        description=f"This {kind.name.lower()} {kind.purpose}. {best[1]} {second[1]}",
        categories=(kind.category,),
        brand=random.choice(_BRANDS),
        price=round(kind.price * (1 - 0.4 * traits["price"])) - 0.5,
        attributes={"colour": random.choice(_COLOURS), "warranty": random.randint(1, 3)},
    )


def _variants(item: Item) -> Iterator[Item]:
    yield item
    for colour in _COLOURS if item.item in _WITH_VARIANTS else ():
        if colour != item.attributes["colour"]:
            yield replace(
                item,
                item=f"{item.item}-{colour}",
                title=f"{item.title}, {colour}",
                group=item.item,
                attributes={**item.attributes, "colour": colour},
            )
