"""What the sample shop's reviewers say. `{kind}` stands for the kind of product."""

from dataclasses import dataclass

KINDS = ("kettle", "blender", "grinder", "toaster", "mixer", "juicer")


@dataclass(frozen=True, slots=True)
class Wording:
    titles: tuple[str, ...]
    clauses: tuple[str, ...]


def _wording(titles: str, *clauses: str) -> Wording:
    return Wording(tuple(titles.split(" | ")), clauses)


PRAISE = {
    "durability": _wording(
        "Built to last | Sturdy {kind} | Solid build",
        "the steel body feels sturdy",
        "it is durable enough for daily use",
        "the build is solid and nothing rattles",
        "I dropped it once and the sturdy housing survived",
        "nothing about it feels flimsy",
        "the metal parts are thick and durable",
    ),
    "noise": _wording(
        "Very quiet | Quiet {kind} | Barely a sound",
        "it is quiet enough to use while everyone sleeps",
        "it runs with a soft, quiet hum",
        "it is not loud at all",
        "this {kind} is almost silent",
        "we can talk over it because it is so quiet",
        "it stays silent even on the highest setting",
    ),
    "cleaning": _wording(
        "Easy cleanup | Rinses clean | No scrubbing",
        "it rinses clean in seconds",
        "the removable parts are dishwasher safe",
        "cleanup takes one wipe",
        "the wide opening makes cleaning painless",
        "it never needs scrubbing",
        "everything comes out of the dishwasher clean",
    ),
    "looks": _wording(
        "Looks beautiful | Stylish {kind} | Lovely design",
        "the matte finish looks elegant",
        "it is stylish enough to leave on display",
        "the colour is beautiful in daylight",
        "guests keep asking about the sleek design",
        "the design is simple and elegant",
        "it is the most stylish thing in our kitchen",
    ),
    "size": _wording(
        "Nice and compact | Fits a small kitchen | Compact {kind}",
        "it is compact and fits in a cupboard",
        "the slim base leaves room on the counter",
        "it is light enough to take camping",
        "it is not bulky like my last {kind}",
        "the compact shape suits a tiny kitchen",
        "it is slim and stores anywhere",
    ),
    "price": _wording(
        "A bargain | Great value | Affordable {kind}",
        "it is a bargain at this price",
        "the value for money is excellent",
        "it was affordable on a tight budget",
        "it does not cost much for what it does",
        "you will not find better value",
        "it is half the price of the others and a real bargain",
    ),
    "speed": _wording(
        "Fast and powerful | Quick {kind} | Done in no time",
        "it is fast, which matters on busy mornings",
        "it is powerful enough for a full load",
        "breakfast is ready in a quick minute",
        "it never slows down",
        "this {kind} is twice as fast as my old one",
        "it is quick and has plenty of power",
    ),
    "controls": _wording(
        "Simple to use | Intuitive controls | No manual needed",
        "the controls are intuitive",
        "one simple dial does everything",
        "I did not need the manual",
        "the buttons are large and clearly labelled",
        "the settings are simple to remember",
        "the dial is intuitive from the first use",
    ),
}

COMPLAINTS = {
    "durability": _wording(
        "Not durable | Broke quickly | Flimsy {kind}",
        "it is not durable",
        "the plastic cracked after a month",
        "the handle feels flimsy",
        "the switch broke in the third week",
        "it is not as sturdy as it looks",
        "the flimsy hinge has already cracked",
    ),
    "noise": _wording(
        "Far too loud | Noisy {kind} | Wakes the house",
        "it is loud enough to wake the whole house",
        "it is not quiet, whatever the box says",
        "it makes a shrill, noisy whine",
        "the loud beep cannot be turned off",
        "this {kind} is noisy and rattles",
        "the noise scares the dog",
    ),
    "cleaning": _wording(
        "A chore to clean | Messy {kind} | Traps residue",
        "residue gets stuck in every corner",
        "it is not easy to clean",
        "it needs scrubbing after every use",
        "the parts are not dishwasher safe",
        "it leaves a sticky mess on the counter",
        "stains and residue build up fast",
    ),
    "looks": _wording(
        "Ugly in person | Nothing like the photos | Dull finish",
        "it looks ugly next to everything else",
        "the finish is dull and shows fingerprints",
        "it is not as stylish as in the photos",
        "the colour has faded already",
        "the design is dated and a bit ugly",
        "the shiny trim looks tacky",
    ),
    "size": _wording(
        "Too bulky | Takes over the counter | Heavy {kind}",
        "it is bulky and hogs the counter",
        "it does not fit under our cabinets",
        "it is too heavy to move around",
        "it is not compact at all",
        "this {kind} is huge and awkward to store",
        "the base is wide and heavy",
    ),
    "price": _wording(
        "Overpriced | Not worth the money | Expensive {kind}",
        "it is overpriced for what it does",
        "it is not worth the money",
        "spare parts are expensive",
        "you pay a steep price for the logo",
        "it is not good value",
        "it is too expensive for a basic {kind}",
    ),
    "speed": _wording(
        "Painfully slow | Weak {kind} | Takes forever",
        "it is slow, so plan ahead",
        "it is too weak for a full load",
        "it is not fast enough for a family",
        "it takes forever to finish",
        "this {kind} is sluggish and underpowered",
        "it is slow even on the highest setting",
    ),
    "controls": _wording(
        "Confusing controls | Fiddly {kind} | Keep the manual",
        "the settings are confusing",
        "the controls are not intuitive",
        "the tiny buttons are fiddly",
        "I still need the manual every time",
        "the touch panel is fiddly with wet hands",
        "the confusing icons tell you nothing",
    ),
}

ASPECTS = tuple(PRAISE)

NEW_FAULT = _wording(
    "Leaks | Bad batch | Not like my first one",
    "the seal leaks",
    "sadly the seal leaks all over the counter",
    "the seal leaks, which is a real mess",
    "after a week the flimsy seal leaks badly",
)

VERDICTS = {
    1: _wording(
        "Avoid | Returned it | Terrible",
        "I sent it back for a refund",
        "I would never buy this again",
        "it is the worst {kind} I have owned",
        "a terrible purchase",
    ),
    2: _wording(
        "Disappointing | Not good | Expected more",
        "I cannot recommend it",
        "overall I am disappointed",
        "I am already looking for another {kind}",
        "not a good choice for us",
    ),
    3: _wording(
        "Just okay | Mixed feelings | Average",
        "it is okay, nothing special",
        "an average {kind} overall",
        "I will keep it for now",
        "not bad, not great",
    ),
    4: _wording(
        "Good buy | Happy with it | Does the job well",
        "overall I am happy with it",
        "a good {kind} for most people",
        "I would buy it again",
        "no regrets so far",
    ),
    5: _wording(
        "Love it | Excellent | Best {kind} yet",
        "I love this {kind}",
        "highly recommended",
        "it is the best {kind} I have owned",
        "I could not be happier",
    ),
}

OPENINGS = (
    "I bought this {kind} to replace an old one",
    "we have used it every day for a few months",
    "this was a gift",
    "I got it for the office",
    "it arrived a day early",
    "this is my second {kind} this year",
    "I compared a few before ordering",
    "we use it mostly at weekends",
)
AGREEING = (". ", ". ", ", and ", ". Also, ", ". On top of that, ")
CONTRASTING = (", but ", ". However, ", ", although ", ". That said, ")
