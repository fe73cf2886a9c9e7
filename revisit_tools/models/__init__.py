"""The models, by name. Each is imported only when it is used."""

MODELS = {
    "blend": "blend.model:Blend",
    "suggest": "suggest.model:Suggest",
    "recent": "recent:Recent",
    "frequent": "frequent:Frequent",
    "random": "random_draw:Random",
    "st-fr": "st_fr:StartFrequency",
    "st-co": "cooccurrence:StartCooccurrence",
    "st-rules": "rules:StartRules",
    "pp-co": "cooccurrence:PageCooccurrence",
    "pp-seq": "pp_seq:PageSequence",
    "pp-start": "pp_start:PagesOfStart",
    "pp-rules": "rules:PageRules",
    "nb": "nb.model:NaiveBayes",
    "markov": "markov:Markov",
    "frecency": "frecency:Frecency",
    "most-visited": "most_visited:MostVisited",
}

DEFAULT_MODEL = "blend"
