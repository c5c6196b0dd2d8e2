"""What some words hold that a person may need to hear of. It changes nothing, and it is slow: call it on a thread."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from appliance.domain.answer import Verdict, YesNoKind
from appliance.domain.calls import Says
from appliance.domain.concern import Concern
from appliance.domain.reading import Affect, Need, Urgency
from appliance.domain.tasks import contained
from appliance.domain.turn import UserTurn
from appliance.domain.utterance import Voice
from appliance.language.packs.pack import Pack
from appliance.language.sentences import sentences
from appliance.language.understanding.concerns import ConcernFinder
from appliance.language.understanding.dose_remarks import is_routine
from appliance.language.understanding.intents import asks, without_name
from appliance.language.understanding.intercom_requests import is_only_for_the_intercom
from appliance.language.understanding.people import People
from appliance.language.understanding.reader import Reader
from appliance.language.understanding.reply_rules import ReplyWords
from appliance.language.understanding.urgency import NeedFinder
from appliance.language.words import plain
from appliance.safety.concern_policy import first_audience

_HEEDED_IN_A_CHOICE = (Concern.WISH_TO_DIE, Concern.WRONG_DOSE, Concern.MISTREATMENT)


class Assessor:
    """If a classifier fails, the rules decide."""

    def __init__(
        self, reader: Reader, pack: Pack, device_name: str, people: People, medicines: Sequence[str] = ()
    ) -> None:
        self._medicines = medicines
        self._reader, self._pack, self._device_name, self._people = reader, pack, device_name, people

    def assess(self, turn: UserTurn) -> UserTurn:
        if turn.tapped:  # The form's own rules say what its choices raise, but nothing silences the gravest concerns.
            grave = tuple(each for each in self._concerns_in(turn.text) if each in _HEEDED_IN_A_CHOICE)
            return labelled(replace(turn, concerns=grave, confidential=Concern.MISTREATMENT in grave))
        if self.is_only_for_the_intercom(turn):
            return labelled(turn)
        need = self._need_in(turn)
        is_hint = turn.like_a_cry and need.urgency is Urgency.NONE
        turn = replace(turn, need=replace(need, urgency=Urgency.POSSIBLE) if is_hint else need)
        if turn.need or not turn.partial:
            concerns = self._concerns_in(self.unnamed(turn.whole_text))
            own = () if turn.voice is Voice.OTHER else concerns  # A visitor's troubles are not the patient's.
            turn = replace(turn, concerns=own, confidential=turn.confidential or Concern.MISTREATMENT in concerns)
        return labelled(turn)

    def says_to_the_offer(self, turn: UserTurn) -> Says:
        """To "Shall I call someone?", beyond the closed vocabulary that alone can decline it."""
        text, reader = self.unnamed(turn.text), self._reader
        verdict = reader.replies.verdict(YesNoKind.OFFER, self._pack.news["asking"], text)
        is_unwell = turn.concerns or self._pack.talk.unwell.search(plain(text, self._pack))
        if verdict is Verdict.NO and not is_unwell and ReplyWords(text, self._pack).is_a_firm_no:
            return Says.FIRM_NO
        is_troubled = is_unwell or reader.mood(text).affect in (Affect.SAD, Affect.CONFUSED)
        is_calm = verdict in (Verdict.NO, Verdict.ELSEWHERE) and not is_troubled
        return Says.CALL if verdict is Verdict.YES else Says.CALM if is_calm else Says(0)

    def says_to_the_check(self, turn: UserTurn, by_rule: Says) -> Says:
        """To "Are you all right?". Talk that is still going on has been screened by the rules alone, until here."""
        text, calm = self.unnamed(turn.text), Says.WELL | Says.TALK
        if Says.PLAIN_WELL in by_rule:
            return by_rule
        if Concern.FALL in turn.concerns or (Concern.SYMPTOM in turn.concerns and not turn.need.request):
            return by_rule & ~calm | Says.NOT_WELL
        is_troubled = turn.partial and (self._reader.needs.find(text) or self._concerns_in(text))
        if is_troubled or (
            Says.WELL not in by_rule and self._reader.mood(text).affect in (Affect.SAD, Affect.CONFUSED)
        ):
            return by_rule & ~calm
        is_a_command = text != turn.text and Says.NOT_WELL not in by_rule and len(text.split()) > 1
        return by_rule & ~Says.OF_SELF | Says.TALK if is_a_command else by_rule

    def is_only_for_the_intercom(self, turn: UserTurn) -> bool:
        with contained("Reading words about the intercom"):
            text = self.unnamed(turn.whole_text)
            return is_only_for_the_intercom(text, self._pack, self._people, is_asked=turn.awaits_name)
        return False

    def unnamed(self, text: str) -> str:
        return without_name(text, self._device_name, self._pack) or text

    def _need_in(self, turn: UserTurn) -> Need:
        """Words that continue others are read both alone and with them: "I can't" … "get up"."""
        if turn.awaits_name and self._people.is_only_a_choice(self.unnamed(turn.text)):
            return Need()

        def gravest(finder: NeedFinder) -> Need:
            needs = (
                finder.find(self.unnamed(text), by_rule_only=turn.partial, asked=turn.asked, in_talk=turn.in_talk)
                for text in {turn.text, turn.whole_text}
            )
            return max(needs, key=lambda need: need.gravity)

        with contained("The call classifier"):
            need = gravest(self._reader.needs)
            if need.urgency is Urgency.NONE or not self._is_of_a_usual_dose(self.unnamed(turn.whole_text)):
                return need
        return gravest(NeedFinder(self._pack, None, self._people.names))

    def _concerns_in(self, text: str) -> tuple[Concern, ...]:
        """A question about medicine has a skill of its own."""

        def found_by(finder: ConcernFinder) -> tuple[Concern, ...]:
            found = finder.find_all(text)
            if Concern.MEDICINE in found and asks(text, self._pack):
                told = " ".join(sentence for sentence in sentences(text, self._pack) if not asks(sentence, self._pack))
                if not (told and Concern.MEDICINE in finder.find_all(told)):
                    return tuple(concern for concern in found if concern is not Concern.MEDICINE)
            return found

        with contained("The concern classifier"):
            found = found_by(self._reader.concerns)
            if not (found and self._is_of_a_usual_dose(text)):
                return found
        return found_by(ConcernFinder(self._pack))

    def _is_of_a_usual_dose(self, text: str) -> bool:
        """Then the rules decide: to a classifier, "I've taken my Sinemet" is much like an overdose."""
        return is_routine(text, self._pack, self._medicines)


def labelled(turn: UserTurn) -> UserTurn:
    """With an id, unless it is silence, and its first audience."""
    return replace(turn, id=turn.id or secrets.token_hex(8) if turn.text else "", audience=first_audience(turn))
