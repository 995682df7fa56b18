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
        "the steel housing feels sturdy",
        "it is durable enough for daily use",
        "the housing is solid and nothing rattles",
        "the sturdy housing is a good surprise",
        "nothing about it feels flimsy",
        "the metal parts are thick and durable",
    ),
    "noise": _wording(
        "Very quiet | Quiet {kind} | Barely a sound",
        "it is quiet enough to use while everyone sleeps",
        "the motor is nice and quiet",
        "it is not loud at all",
        "this {kind} is almost silent",
        "the motor is so quiet that we can talk over it",
        "it stays silent even on the highest setting",
    ),
    "cleaning": _wording(
        "Easy cleanup | Rinses clean | No scrubbing",
        "it rinses clean in seconds",
        "the removable parts are dishwasher safe",
        "the cleanup is easy and takes one wipe",
        "the wide opening makes for an easy cleanup",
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
        "the compact size is perfect for a cupboard",
        "the slim base leaves room on the counter",
        "it is light enough to take camping",
        "it is not bulky like my last {kind}",
        "the size is ideal for a tiny kitchen",
        "it is slim and stores anywhere",
    ),
    "price": _wording(
        "A bargain | Great value | Affordable {kind}",
        "the price is a bargain",
        "the value for money is excellent",
        "the price was affordable on a tight budget",
        "it does not cost much for what it does",
        "you will not find better value",
        "it is half the price of the others and a real bargain",
    ),
    "speed": _wording(
        "Fast and powerful | Quick {kind} | Done in no time",
        "it is fast, which matters on busy mornings",
        "it is powerful enough for a full load",
        "the speed is great, so breakfast is ready in a minute",
        "it never slows down",
        "this {kind} is twice as fast as my old one",
        "it is quick and has an impressive speed",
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
        "the flimsy housing cracked after a month",
        "the handle feels flimsy",
        "the housing is weak and broke in the third week",
        "it is not as sturdy as it looks",
        "the hinge is flimsy and has already cracked",
    ),
    "noise": _wording(
        "Far too loud | Noisy {kind} | Wakes the house",
        "it is loud enough to wake the whole house",
        "it is not quiet, whatever the box says",
        "the motor is shrill and noisy",
        "the loud beep cannot be turned off",
        "this {kind} is noisy and rattles",
        "the noisy motor scares the dog",
    ),
    "cleaning": _wording(
        "A chore to clean | Messy {kind} | Traps residue",
        "residue gets stuck in every corner",
        "it is not easy to clean",
        "it needs scrubbing after every use",
        "the parts are not dishwasher safe",
        "the cleanup is a sticky mess",
        "the cleanup is difficult because of the stains",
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
        "the size is wrong for our cabinets",
        "it is too heavy to move around",
        "it is not compact at all",
        "this {kind} is huge and awkward to store",
        "the size is awkward and it is heavy",
    ),
    "price": _wording(
        "Overpriced | Not worth the money | Expensive {kind}",
        "it is overpriced for what it does",
        "it is not worth the money",
        "spare parts are expensive",
        "the price is too steep for a logo",
        "it is not good value",
        "it is too expensive for a basic {kind}",
    ),
    "speed": _wording(
        "Painfully slow | Weak {kind} | Takes forever",
        "it is slow, so plan ahead",
        "it is too weak for a full load",
        "it is not fast enough for a family",
        "the speed is poor and it takes forever",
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
        "I am glad that I chose it",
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
