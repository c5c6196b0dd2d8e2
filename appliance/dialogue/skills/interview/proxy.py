"""Someone else answering for the patient, once somebody has said so."""

from collections.abc import Sequence

from appliance.language.packs.pack import Pack
from appliance.language.understanding.intents import named_in
from appliance.language.words import plain, spoken


def proxy_named(text: str, pack: Pack, helpers: Sequence[str]) -> str | None:
    """Who is to answer from now on, or "" for the patient. None when the words are not about that."""
    words, rules = spoken(text, pack), pack.routes
    if rules.own_answers.search(words):
        return ""
    if not (match := rules.proxy.search(words)) or pack.words.negation.search(
        words[: match.start()].split(" i ")[-1][-30:]
    ):
        return None
    # In "I'll answer for my mother", the mother is the patient.
    relations = [found[0] for found in rules.relations.finditer(rules.patient_named.sub("", words))]
    as_written = [word.strip(".,;:!?") for word in text.split() if plain(word, pack) in relations]
    return named_in(text, helpers, pack) or next(iter(as_written), pack.phrases["someone_else"][0])
