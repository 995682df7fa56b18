"""Words that say nothing about the item, whatever their score. Look them up without accents."""

from rgnn_service.explain.plurals import unaccented

# Grammar that the list of stop words lacks. Reviewers often drop accents, so these have none.
_FUNCTION_WORDS = {
    "es": """
        acaso ademas ahi ahora algo alguien algun alguna algunas alguno algunos alla alli ambas
        ambos apenas aquel aquella aquellas aquello aquellos aqui asi aun aunque bastante cada casi
        como cual cuales cualquier cuando cuanta cuantas cuanto cuantos cuya cuyas cuyo cuyos demas
        demasiado despues donde embargo encima entonces esa esas ese esos esque esta estaba estan
        estar estas este esto estos etc fue haber habia habian habria hacia incluso luego mas menos
        mientras misma mismas mismo mismos mucha muchas nadie ningun ninguna ninguno obstante pese
        poca pocas pocos porque pues que quien quienes quiza quizas segun ser sera si sido siendo
        sino siquiera sobretodo solo tal tales tambien tan tanta tantas tantos tenia toda todas
        todavia tras unas varias varios vez
    """,
}
_FILLERS = {
    "en": """
        able absolutely actually ago almost along already also although always anyone anything
        anyway apparently around arrived ask asked away back basically believe bit bought buy buying
        called came certainly clearly come comes completely considering couple day days decided
        definitely despite either else end ended enough especially etc even eventually ever every
        everyone everything exactly expect expected extremely fact far feel feelings feels felt
        finally find first found frankly gave get gets getting give given go goes going gone got
        guess half highly honestly hope hoping hours however idea instead item job just keep kind
        know last later least left less let like liked literally little look looked looking looks
        lot made major make makes many may maybe mean might mine minutes month months much must need
        needed needs next nothing now obviously often oh one ones order ordered others overall
        people per perhaps pretty probably product purchase purchased put quite rather read real
        really reason receive received receiving review reviews sadly said say second see seem
        seemed seems several simply since someone something somewhat soon sort star stars start
        started stay stayed staying still suppose supposed sure take taken tell thing things think
        though thought three time times told took totally tried truly try trying two unfortunately
        unless update upon us use used using want wanted way week weeks well went whatever whole
        will wish year years yes yet
    """,
    "es": """
        año años bien caso cierto compra comprar compré cosa cosas creo da dar debe decir deja día
        días dice dicho digo dos duda fin forma general gente hace hacen hacer hecho hora iba ir
        justo lado llega lleva manera momento parece parte pedido pesar podría producto pudo puede
        pueden puedo puesto queda realmente resulta sabe siempre simplemente tener tiempo tipo
        totalmente tres va vamos veces ver verdad visto
    """,
}
_GOOD = {
    "en": """
        amazing awesome best brilliant excellent fabulous fantastic favorite favourite glad good
        great happy love loved lovely loves nice outstanding perfect perfectly pleased positive
        recommend recommended superb wonderful wow
    """,
    "es": """
        buen buena buenas bueno buenos encanta estupenda estupendo excelente excelentes fantástica
        fantástico genial gran magnífica magnífico mejor mejores perfecta perfecto recomiendo
    """,
}
_MIDDLING = {"en": "average better decent fine mixed ok okay prefer"}
_BAD = {
    "en": """
        awful bad complaint complaints disappointed disappointing disappointment downside drawback
        horrible mediocre negative negatives poor poorly terrible worse worst
    """,
    "es": "horrible mal mala malas malo malos peor pésima pésimo terrible terribles",
}

FUNCTION_WORDS = {lang: frozenset(words.split()) for lang, words in _FUNCTION_WORDS.items()}
"""Never shown."""

FILLERS = {
    lang: frozenset(map(unaccented, words.split())) | FUNCTION_WORDS.get(lang, frozenset())
    for lang, words in _FILLERS.items()
}
"""Never a match, or part of an opinion."""

VERDICTS = {
    lang: {
        unaccented(word): polarity
        for polarity, words in ((1.0, _GOOD), (0.0, _MIDDLING), (-1.0, _BAD))
        for word in words.get(lang, "").split()
    }
    for lang in _GOOD
}
"""Each with its polarity. Part of an opinion only beside another word: "great location"."""
