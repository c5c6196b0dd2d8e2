"""The concerns in an utterance. A rule's match raises the classifier's odds; with no classifier, it decides."""

from collections.abc import Mapping, Sequence

from appliance.domain.concern import Concern
from appliance.language.packs.pack import Pack
from appliance.language.understanding.classifier import Classifier
from appliance.language.understanding.concern_rules import GRAVEST, is_a_denial, is_of_a_story, ruled_in
from appliance.language.understanding.remarks import Remark, sentences_of
from appliance.language.words import spoken, without

_RULE_WEIGHT, _GRAVE_RULE_WEIGHT, _ELSEWHERE_WEIGHT = 30, 1000, 0.1
# The rest may well name another person or time, and still be about the patient now.
_OFTEN_OF_OTHERS = (Concern.FALL, Concern.SYMPTOM)
# Against no concern. To be asked "Are you thinking of harming yourself?" for nothing is no small thing.
_GRAVE_ODDS = 0.5
_MISTREATMENT_WEIGHT = 2  # In a single remark. It is the one most often missed, and may be confided only once.
# A word about a stranger goes to the first caregiver unasked, and that may be the very one who takes their money.
_STRANGER_OVER_MISTREATMENT = 3
_LIKE_A_STRANGER = {Concern.CONFUSION, Concern.HALLUCINATION, Concern.MONEY, Concern.STRANGER}
_FEWEST_WORDS, _NEGLIGIBLE = 3, 0.03
_HARMLESS, _SHORT_TURN_WORDS, _OUT_OF_CONTEXT_WEIGHT = 0.85, 25, 0.5
# Besides the whole. Each takes an embedding.
_MOST_REMARKS = 4
# Of two that are about as likely, it is safer to take these.
_GRAVER = {Concern.MOOD: Concern.WISH_TO_DIE, Concern.MEDICINE: Concern.WRONG_DOSE}


class ConcernFinder:
    def __init__(self, pack: Pack, classifier: Classifier | None = None) -> None:
        self._pack, self._classifier = pack, classifier

    def find(self, text: str) -> Concern | None:
        return next(iter(self.find_all(text)), None)

    def find_all(self, text: str) -> tuple[Concern, ...]:
        """The gravest first. A wish to die stands for low mood too, and a wrong dose for trouble with medicine."""
        sentences = sentences_of(text, self._pack)
        ruled = ruled_in(sentences, self._pack)
        remarks = [remark for sentence in sentences for remark in sentence.remarks]
        remarks = [remark for remark in remarks if not is_a_denial(remark, self._pack)]
        found = self._weighed(text, remarks, ruled, self._classifier) if self._classifier else set(ruled)
        found -= {lesser for lesser, graver in _GRAVER.items() if graver in found}
        found -= {each for each in found if each.is_of_strangers and Concern.MISTREATMENT in found}
        return tuple(concern for concern in dict.fromkeys((*GRAVEST, *Concern)) if concern in found)

    def asked_about(self, question: str) -> frozenset[Concern]:
        """The kinds that a form's question is itself about."""
        words = spoken(question, self._pack)
        return frozenset(kind for kind, cue in self._pack.concerns.topics.items() if cue.search(words))

    def _weighed(
        self, text: str, remarks: Sequence[Remark], ruled: Mapping[Concern, Remark], classifier: Classifier
    ) -> set[Concern]:
        # A wish to die and a wrong dose must never be missed, so there a rule decides.
        doubtful = {each: remark for each, remark in ruled.items() if each not in _GRAVER.values()}
        unruled = [remark for remark in self._by_promise(remarks) if remark not in ruled.values()]
        judged = list(dict.fromkeys(filter(_is_long_enough, [*doubtful.values(), *unruled])))[:_MOST_REMARKS]
        found = {concern for concern in ruled if doubtful.get(concern) not in judged}
        as_a_whole = self._chances(text, classifier)
        whole = self._as_a_whole(text, remarks, as_a_whole, classifier.thresholds["note"])
        accuses_nobody = as_a_whole[Concern.MISTREATMENT] < _NEGLIGIBLE
        # Cut from a short and harmless turn, "he put his hand on my shoulder" sounds like anything.
        is_harmless = as_a_whole["none"] > _HARMLESS and len(text.split()) <= _SHORT_TURN_WORDS
        # Beside a bare answer, a remark is as good as the whole.
        least = classifier.thresholds["remark" if sum(map(_is_long_enough, remarks)) > 1 else "note"]
        for remark in judged:
            chances = self._chances(remark.written, classifier)
            borne_out = {
                concern
                for concern, where in doubtful.items()
                if where == remark and _is_borne_out(concern, chances, classifier.thresholds["note"])
            }
            if is_harmless or not borne_out:
                chances[Concern.MISTREATMENT] *= _OUT_OF_CONTEXT_WEIGHT if is_harmless else _MISTREATMENT_WEIGHT
            likeliest = _likeliest(chances, least, is_elsewhere=self._is_elsewhere(remark))
            is_part = likeliest and self._is_part_of(whole, likeliest, remark, accuses_nobody=accuses_nobody)
            is_own = likeliest and not (is_of_a_story(likeliest, remark) or is_part)
            if likeliest and is_own and _adds_to(likeliest, borne_out):
                found.add(likeliest)
            found |= borne_out
        if whole and (_adds_to(whole, found) or (whole.is_of_strangers and not any(c.is_of_strangers for c in found))):
            found.add(whole)
        return found

    def _chances(self, text: str, classifier: Classifier) -> dict[str, float]:
        """A hand that shakes or a leg that kicks sounds like violence. With little else said, it is none."""
        pack, chances, words = self._pack, classifier.probabilities(text), spoken(text, self._pack)
        if not pack.concerns.tremor.search(words):
            return chances
        rest = without(words, pack.concerns.tremor)
        if len(rest.split()) <= _FEWEST_WORDS and not pack.memory.someone_else.search(rest):
            chances |= {"none": chances["none"] + chances[Concern.MISTREATMENT], Concern.MISTREATMENT: 0.0}
        return chances

    def _as_a_whole(
        self, text: str, remarks: Sequence[Remark], chances: Mapping[str, float], least: float
    ) -> Concern | None:
        if sum(len(remark.words.split()) for remark in remarks) < _FEWEST_WORDS:
            return None
        is_elsewhere = all(remark.is_near_story or self._is_elsewhere(remark) for remark in remarks)
        found = _likeliest(chances, least, is_elsewhere=is_elsewhere)
        is_forgetful = found is Concern.CONFUSION and text.endswith("?") and chances[found] < chances["none"]
        return None if is_forgetful else found  # "Where does my sister live?"

    def _is_part_of(self, whole: Concern | None, guess: Concern, remark: Remark, *, accuses_nobody: bool) -> bool:
        """Alone, "I gave him my PIN" is mistreatment, and "I can't think who it is" confusion. Of a caller, no."""
        is_about_money = self._pack.concerns.topics[Concern.MONEY].search(remark.words)
        is_alike = guess in _LIKE_A_STRANGER or (guess is Concern.MISTREATMENT and (is_about_money or accuses_nobody))
        return bool(whole and whole.is_of_strangers and is_alike)

    def _by_promise(self, remarks: Sequence[Remark]) -> list[Remark]:
        """Those with a telling word come first, and then the latest. A lone remark is judged as the whole."""
        rules = self._pack.concerns

        def promise(remark: Remark) -> int:
            return 2 * bool(rules.hints.search(remark.words)) + any(
                cue.search(remark.words) for cue in rules.topics.values()
            )

        return sorted(remarks, key=promise)[::-1] if len(remarks) > 1 else []

    def _is_elsewhere(self, remark: Remark) -> bool:
        rules = self._pack.concerns
        return remark.tells_story or bool(rules.unreal.search(remark.words) or rules.of_others.search(remark.words))


def _is_long_enough(remark: Remark) -> bool:
    return len(remark.words.split()) >= _FEWEST_WORDS


def _adds_to(guess: Concern, found: set[Concern]) -> bool:
    """The classifier's one guess at words that hold a known concern is a blur of it, unless the guess is graver."""
    return not found or (guess in GRAVEST and found.isdisjoint(GRAVEST))


def _is_borne_out(concern: Concern, chances: Mapping[str, float], least: float) -> bool:
    if concern is Concern.MISTREATMENT and _is_surely_a_stranger(chances):
        return False
    weight = _GRAVE_RULE_WEIGHT if concern in GRAVEST else _RULE_WEIGHT
    total = sum(chances[each] * (weight if each.kind is concern.kind else 1) for each in Concern)
    return total / (total + chances["none"]) >= least


def _is_surely_a_stranger(chances: Mapping[str, float]) -> bool:
    of_strangers = sum(chances[each] for each in Concern if each.is_of_strangers)
    return of_strangers > max(chances["none"], _STRANGER_OVER_MISTREATMENT * chances[Concern.MISTREATMENT])


def _likeliest(chances: Mapping[str, float], least: float, *, is_elsewhere: bool) -> Concern | None:
    weights = {
        each: chances[each] * (_ELSEWHERE_WEIGHT if is_elsewhere and each in _OFTEN_OF_OTHERS else 1)
        for each in Concern
    }
    by_kind = {one.kind: sum(weights[other] for other in weights if other.kind is one.kind) for one in weights}
    likeliest = max(by_kind, key=by_kind.__getitem__)
    # Words that are a little like every concern are only unfamiliar.
    if by_kind[likeliest] / (by_kind[likeliest] + chances["none"]) < least:
        return None
    if likeliest is Concern.MISTREATMENT and weights[likeliest] < _GRAVE_ODDS * chances["none"]:
        return None
    if likeliest.is_of_strangers and not _is_surely_a_stranger(chances):
        return Concern.MISTREATMENT if chances[Concern.MISTREATMENT] > chances["none"] else None
    graver = _GRAVER.get(likeliest)
    is_grave = graver and weights[graver] > max(weights[likeliest] * 0.8, _GRAVE_ODDS * chances["none"])
    return graver if is_grave else likeliest
