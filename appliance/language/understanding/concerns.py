"""Whether some words hold a concern. A rule's match raises the classifier's odds; with no classifier, it decides."""

from appliance.domain.concern import Concern
from appliance.language.packs.pack import Pack
from appliance.language.understanding.classifier import Classifier
from appliance.language.words import is_negated, spoken, statements

_RULE_WEIGHT, _ELSEWHERE_WEIGHT = 30, 0.1
# The rest may well name another person or time, and still be about the patient now.
_OFTEN_OF_OTHERS = (Concern.FALL, Concern.SYMPTOM)
_FEWEST_WORDS = 3
_GRAVEST = (Concern.WISH_TO_DIE, Concern.MISTREATMENT, Concern.WRONG_DOSE)
# Of two that are about as likely, it is safer to take these.
_GRAVER = {Concern.MOOD: Concern.WISH_TO_DIE, Concern.MEDICINE: Concern.WRONG_DOSE}


class ConcernFinder:
    def __init__(self, pack: Pack, classifier: Classifier | None = None) -> None:
        self._pack, self._classifier = pack, classifier

    def find(self, text: str) -> Concern | None:
        return next(iter(self.find_all(text)), None)

    def find_all(self, text: str) -> tuple[Concern, ...]:
        """The gravest first."""
        found = {self._likeliest(text), *map(self._by_rule, statements(text, self._pack))}
        return tuple(concern for concern in dict.fromkeys((*_GRAVEST, *Concern)) if concern in found)

    def asked_about(self, question: str) -> frozenset[Concern]:
        """The kinds that a form's question is itself about."""
        words = spoken(question, self._pack)
        return frozenset(kind for kind, cue in self._pack.concerns.topics.items() if cue.search(words))

    def _likeliest(self, text: str) -> Concern | None:
        ruled = self._by_rule(text)
        if not self._classifier or len(spoken(text, self._pack).split()) < _FEWEST_WORDS:
            return ruled
        chances = self._classifier.probabilities(text)
        nothing = chances.pop("none")
        weights = {
            Concern(label): chance * (_RULE_WEIGHT if label == ruled else 1) for label, chance in chances.items()
        }
        if all(map(self._pack.concerns.elsewhere.search, statements(text, self._pack))):
            weights |= {concern: weights[concern] * _ELSEWHERE_WEIGHT for concern in _OFTEN_OF_OTHERS}
        if sum(weights.values()) / (sum(weights.values()) + nothing) < self._classifier.thresholds["note"]:
            return None
        likeliest = max(
            weights, key=lambda one: sum(weights[other] for other in weights if other.kind is one.kind)
        ).kind
        graver = _GRAVER.get(likeliest)
        return graver if graver and weights[graver] > weights[likeliest] * 0.8 else likeliest

    def _by_rule(self, text: str) -> Concern | None:
        pack, rules = self._pack, self._pack.concerns
        parts = [part for part in statements(text, pack) if not rules.elsewhere.search(part)]
        for concern, cue in rules.cues.items():
            for part in parts:
                found = cue.search(part)
                if found and (pack.words.negation.search(found[0]) or not is_negated(part, found.start(), pack)):
                    return concern
        return None
